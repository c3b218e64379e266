"""Prints for each YAML or JSON file whether it follows the schema, which is the first argument."""

import json
import sys
from pathlib import Path

import jsonschema  # type: ignore[import-untyped]
import yaml  # type: ignore[import-untyped]

schema = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
jsonschema.Draft7Validator.check_schema(schema)
validator = jsonschema.Draft7Validator(schema)
for name in sys.argv[2:]:
    print(validator.is_valid(yaml.safe_load(Path(name).read_text(encoding="utf-8"))))
