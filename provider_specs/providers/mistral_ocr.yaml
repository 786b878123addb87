name: mistral_ocr
provider: mistral
description: OCR
extends: _mistral
paths: [/v1/ocr]
response_body: |
  {# compact #}{% set pages = json.pages if json.pages and json.pages is sequence
    and json.pages is not string and json.pages is not mapping else [0] %}
    {% if pages|length > 1000 %}{{ refuse("'pages' may list 1000 pages at most.", "pages") }}{% endif %}
    {"pages":[{% for page in pages %}{{ "," if not loop.first }}
      {"index":{{ page|tojson }},"markdown":"# Page {{ loop.index }}\n\nThe text of this page.",
      "images":[],"dimensions":{"dpi":200,"height":2200,"width":1700}}
    {% endfor %}],"model":{{ model|tojson }},"document_annotation":null,
    "usage_info":{"pages_processed":{{ pages|length }},"doc_size_bytes":null}}
