"""Embeddings, images, audio and video that real decoders accept, made with no library."""
