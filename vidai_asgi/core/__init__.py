"""Provider-neutral values: requests, replies, faults and errors. No I/O."""
