"""What a prompt says: its orders, its material, and the shapes that it asks for."""
