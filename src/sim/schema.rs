//! The JSON schema of `diagram.json`, made from the boards and from what the parts declare.

use mokxi_parts::{Attribute, PARTS, PartType, Values};
use serde_json::{Map, Value, json};

use crate::BOARDS;

pub fn diagram_schema() -> Value {
    let types: Vec<_> = BOARDS.iter().flat_map(|it| it.part_types).copied().chain(PartType::all_type_names()).collect();
    let end = json!({ "type": "string", "pattern": "^[^:]+:.+$", "description": "A pin, as part:pin" });
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "A diagram in Wokwi's format",
        "type": "object",
        "required": ["parts"],
        "additionalProperties": false,
        "properties": {
            "$schema": {}, "version": {}, "author": {}, "editor": {}, "serialMonitor": {}, "dependencies": {},
            "parts": { "type": "array", "items": { "$ref": "#/definitions/part" } },
            "connections": {
                "type": "array",
                "items": { "type": "array", "minItems": 2, "items": [end, end] },
            },
        },
        "definitions": {
            "part": {
                "type": "object",
                "required": ["id", "type"],
                "additionalProperties": false,
                "properties": {
                    "id": { "type": "string", "description": "What wires and steps call it" },
                    "type": { "type": "string", "examples": types, "description": "One that is not simulated is left out" },
                    "attrs": { "type": "object" },
                    "left": { "type": "number" }, "top": { "type": "number" }, "rotate": { "type": "number" },
                    "hide": { "type": "boolean" },
                },
                "allOf": PARTS.iter().map(|part| attributes_of(part)).collect::<Vec<_>>(),
            },
        },
    })
}

fn attributes_of(part: &PartType) -> Value {
    let declared = part.attributes.iter().flat_map(|it| it.names.iter().map(|&name| (name.into(), attribute(it))));
    let ignored = part.ignored_attributes.iter().map(|&name| (name.into(), json!({})));
    let properties: Map<_, _> = declared.chain(ignored).collect();
    json!({
        "if": { "required": ["type"], "properties": { "type": { "enum": part.type_names } } },
        "then": { "properties": { "attrs": { "properties": properties, "additionalProperties": false } } },
    })
}

fn attribute(attribute: &Attribute) -> Value {
    let mut schema = match attribute.values {
        // Diagrams mostly hold numbers as text, whose range a schema cannot check.
        Values::Number { min, max, .. } => json!({
            "type": ["string", "number"], "pattern": "^ *([-+]?[.]?[0-9]|$)",
            "minimum": min.max(f64::MIN), "maximum": max.min(f64::MAX),
        }),
        Values::Choice(choices) => json!({ "enum": ([choices, &[""]].concat()) }),
        Values::Flag => json!({ "enum": ["1", "0", "", "true", "false", 1, 0, true, false] }),
        Values::Text => json!({}),
    };
    schema["description"] = format!("{} ({})", attribute.meaning, attribute.values).into();
    schema["default"] = attribute.default.into();
    schema
}
