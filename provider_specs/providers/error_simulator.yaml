name: error_simulator
description: An error with the status that the path names
matcher: ^/error/(?P<code>[2-5][0-9][0-9])$
methods: [POST, GET]
status_code: "{{ params.code }}"
response_template: error/generic.json.j2
