# What any audio is taken to say, unless a rule gives its transcript.
name: _hearing
variables: {heard: This is the text of the recording.}
