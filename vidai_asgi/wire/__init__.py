"""From a reply's frames to timed bytes. Values in, values out: no I/O and no clock."""
