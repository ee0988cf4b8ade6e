//! The JSON Schema of prd.json.

use serde_json::{Map, Value, json};

use crate::json::keys::{STORY_KEYS, TOP_KEYS};

/// The schema of the reference shape. It allows other keys, as the reader does.
pub fn prd_schema() -> Value {
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "prd.json",
        "description": "A plan for ralph-loop, in the reference shape.",
        "allowComments": true,
        "allowTrailingCommas": true,
        "type": ["object", "array"],
        "properties": properties(TOP_KEYS),
        "items": { "$ref": "#/definitions/story" },
        "definitions": { "story": { "type": "object", "properties": properties(STORY_KEYS) } },
    })
}

fn properties(keys: &[(&str, &str)]) -> Map<String, Value> {
    let described = keys.iter().map(|(key, purpose)| {
        let mut schema = type_of(key);
        schema["description"] = json!(purpose);
        ((*key).to_owned(), schema)
    });
    described.collect()
}

fn type_of(key: &str) -> Value {
    match key {
        "userStories" => json!({ "type": "array", "items": { "$ref": "#/definitions/story" } }),
        "qualityGates" => json!({ "type": ["array", "object", "string"] }),
        "id" | "priority" => json!({ "type": ["string", "number"] }),
        "acceptanceCriteria" => {
            json!({ "type": ["array", "string"], "items": { "type": ["string", "object"] } })
        }
        "verify" | "notes" => json!({ "type": ["string", "array"], "items": { "type": "string" } }),
        "dependsOn" => {
            json!({ "type": ["array", "string"], "items": { "type": ["string", "number"] } })
        }
        "passes" => json!({ "type": ["boolean", "string"], "default": false }),
        _ => json!({ "type": "string" }),
    }
}
