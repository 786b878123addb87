name: mistral_ocr
provider: mistral
description: OCR
extends: _mistral
paths: [/v1/ocr, /providers/mistral/azure/ocr]
endpoint: ocr
required: [document]
response_template: mistral/ocr.json.j2
