"""VidaiMock's dialect, and the guesses that its set-ups need. All of it works at load.

Its specs leave much unsaid. What has to be inferred about a user's files is inferred here, once,
and written into spec fields, so that no step of a call looks at a template's text.
"""
