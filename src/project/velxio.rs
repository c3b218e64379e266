//! Velxio's `velxio.toml` and `.vlx`, translated into Wokwi's names.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use crate::config::{Config, check_keys, file_in};
use crate::diagram::read_attrs;
use crate::project::Circuit;
use crate::velxio_parts::translate;
use crate::{Diagnostic, DiagramFile, EmbeddedSketch, LIBRARY_LIST, Node, Part, PinName, Source, Wire, nearest_name};

/// How Velxio names any of its boards in a `diagram.json`.
pub const BOARD_PREFIX: &str = "board-velxio-";

pub fn read_config(source: &Arc<Source>, folder: &Path, warnings: &mut Vec<Diagnostic>) -> Result<Config, Diagnostic> {
    const KEYS: &[&str] =
        &["version", "board", "firmware", "flasher_args", "elf", "diagram", "project", "scenario", "language"];
    let root = Node::from_toml(source)?;
    let velxio = root.get(&["velxio"])?.ok_or_else(|| root.mistake("the `[velxio]` section is missing"))?;
    velxio.require_version_1("velxio.toml")?;
    // A scenario that is passed over would let the run pass unchecked.
    let is_slip = |key: &&Node| nearest_name(key.as_text().unwrap_or_default(), &["scenario"]).is_some();
    if let Some(key) = root.unknown_keys(&[])?.chain(velxio.unknown_keys(KEYS)?).find(is_slip) {
        return Err(key.mistake(format!("unknown key `{}`", key.text()?)).help("write `scenario` under `[velxio]`"));
    }
    check_keys(&root, &["velxio"], &["chip"], warnings)?;
    check_keys(velxio, KEYS, &[], warnings)?;
    refuse_micropython(velxio, "language")?;
    let file = |key| file_in(folder, velxio, key);
    if let (Some(_), Some(second)) = (velxio.setting("firmware")?, velxio.setting("flasher_args")?) {
        return Err(second.mistake("`firmware` and `flasher_args` both name the build: keep one"));
    }
    let board = |kind: &Node| Ok((board_type(kind.text()?), kind.place.clone()));
    Ok(Config {
        firmware: file("firmware")?.or(file("flasher_args")?),
        elf: file("elf")?,
        circuit: file("project")?.or(file("diagram")?),
        scenario: file("scenario")?,
        board: velxio.setting("board")?.map(board).transpose()?,
        ..Config::default()
    })
}

fn refuse_micropython(map: &Node, key: &str) -> Result<(), Diagnostic> {
    match map.setting(key)? {
        Some(language) if language.is_one_of(&["micropython"]) => {
            Err(Diagnostic::unsupported("MicroPython").at(&language.place))
        }
        _ => Ok(()),
    }
}

pub fn read(root: &Node, warnings: &mut Vec<Diagnostic>) -> Result<Circuit, Diagnostic> {
    let format = root.require(&["format"])?;
    if !format.is_one_of(&["velxio-project"]) {
        return Err(format.mistake("the format of a Velxio project is `velxio-project`"));
    }
    root.require_version_1("Velxio's projects")?;
    let (boards, components) = (root.require(&["boards"])?, root.items("components")?);
    let (mut file, mut sketches) = (DiagramFile::new(&boards.place), Vec::new());
    let mut boards: Vec<_> = boards.list()?.iter().collect();
    file.check_part_count(boards.len() + components.len())?;
    // Steps that name no board mean the first.
    let active = root.text_at("activeBoardId");
    boards.sort_by_key(|board| board.text_at("id") != active);
    let mut groups = HashMap::new();
    for (name, files) in root.setting("fileGroups")?.map_or(Ok(&[][..]), Node::entries)? {
        groups.insert(name.text()?, files);
    }
    for board in boards {
        refuse_micropython(board, "languageMode")?;
        let part = read_part(board, format!("{BOARD_PREFIX}{}", board.require(&["boardKind"])?.text()?))?;
        // No two boards share a group.
        if let Some(files) = board.text_at("activeFileGroupId").and_then(|group| groups.remove(group)) {
            sketches.push(EmbeddedSketch { board: Some(part.id.clone()), ..read_sketch(board, files)? });
        }
        file.add_part(part, &board.place);
    }
    for component in components {
        let kind = format!("wokwi-{}", component.require(&["metadataId"])?.text()?.trim_start_matches("wokwi-"));
        file.add_part(read_part(component, kind)?, &component.place);
    }
    for node in root.items("wires")? {
        match read_wire(node) {
            Some(wire) => file.add_wire(wire, &node.place),
            None => warnings.push(node.mistake("this wire does not join two pins, and is ignored")),
        }
    }
    translate(&mut file.diagram);
    Ok(Circuit { file, sketches })
}

fn read_part(part: &Node, kind: String) -> Result<Part, Diagnostic> {
    let mut attrs = read_attrs(part, "properties", &mut Vec::new())?;
    attrs.remove("rotation");
    if let Some(properties) = part.setting("properties")?.filter(|_| kind == "wokwi-dip-switch-8") {
        let switches = properties.items("values")?.iter().rev();
        let mask = switches.fold(0_u8, |mask, switch| mask << 1 | u8::from(switch.is_one_of(&["1", "true"])));
        attrs.entry("value".into()).or_insert_with(|| mask.to_string());
    }
    let rotation = part.setting("properties")?.and_then(|properties| properties.number_at("rotation"));
    let [left, top, rotation] = [part.number_at("x"), part.number_at("y"), rotation].map(Option::unwrap_or_default);
    Ok(Part { id: part.require(&["id"])?.text()?.into(), kind, attrs, left, top, rotation, ..Part::default() })
}

fn read_wire(wire: &Node) -> Option<Wire> {
    let end = |key| {
        let end = wire.setting(key).ok()??;
        Some(PinName { part: end.text_at("componentId")?.into(), pin: end.text_at("pinName")?.into() })
    };
    let color = wire.text_at("color").unwrap_or_default().into();
    Some(Wire { from: end("start")?, to: end("end")?, color, is_hidden: wire.text_at("bb") == Some("true") })
}

fn read_sketch(board: &Node, group: &Node) -> Result<EmbeddedSketch, Diagnostic> {
    let files = group.list()?.iter().map(|file| Ok((file.require(&["name"])?, file.require(&["content"])?)));
    let mut sketch = EmbeddedSketch::read(&group.place, files.collect::<Result<Vec<_>, Diagnostic>>()?)?;
    for library in board.items("libraries")? {
        let list = sketch.files.entry(LIBRARY_LIST.into()).or_default();
        if !list.is_empty() && !list.ends_with('\n') {
            list.push('\n');
        }
        list.extend([library.text()?, "\n"]);
    }
    Ok(sketch)
}

/// Wokwi's type for a kind of board. One that Wokwi lacks keeps its name.
pub fn board_type(kind: &str) -> String {
    match kind {
        "arduino-uno" | "arduino-nano" | "arduino-mega" | "attiny85" => format!("wokwi-{kind}"),
        "raspberry-pi-pico" => "wokwi-pi-pico".into(),
        "esp32" => "wokwi-esp32-devkit-v1".into(),
        "esp32-s3" | "esp32-c6" => format!("board-{kind}-devkitc-1"),
        "esp32-c3" => "board-esp32-c3-devkitm-1".into(),
        "esp32-p4" => "board-esp32-p4-function-ev".into(),
        "xiao-esp32c6" => "board-xiao-esp32-c6".into(),
        "pi-pico-w"
        | "esp32-devkit-c-v4"
        | "esp32-cam"
        | "wemos-lolin32-lite"
        | "xiao-esp32-s3"
        | "xiao-esp32-c3"
        | "arduino-nano-esp32"
        | "aitewinrobot-esp32c3-supermini"
        | "stm32-bluepill"
        | "stm32-blackpill" => format!("board-{kind}"),
        _ => kind.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Diagram;

    #[test]
    fn a_project_is_read_with_wokwis_names() {
        let text = r##"{ "format": "velxio-project", "version": 1, "activeBoardId": "b",
            "boards": [
                { "id": "a", "boardKind": "esp32-s3" },
                { "id": "b", "boardKind": "arduino-uno", "activeFileGroupId": "g", "libraries": ["Servo", "A B"] }
            ],
            "fileGroups": { "g": [{ "name": "sketch.ino", "content": "a\r\nb" }] },
            "components": [
                { "id": "r", "metadataId": "resistor-4k7", "x": 1, "y": 2, "properties": { "rotation": 90 } },
                { "id": "lcd", "metadataId": "lcd1602-i2c" },
                { "id": "oled", "metadataId": "ssd1306" }
            ],
            "wires": [{ "start": { "componentId": "oled", "pinName": "DATA" },
                        "end": { "componentId": "b", "pinName": "A4" }, "color": "#123456" }] }"##;
        let Circuit { file, sketches } =
            read(&Node::from_json(&Source::new("a", text)).unwrap(), &mut Vec::new()).unwrap();
        let Diagram { parts, wires } = file.diagram;
        assert_eq!(
            parts.iter().map(|part| &*part.kind).collect::<Vec<_>>(),
            ["wokwi-arduino-uno", "board-esp32-s3-devkitc-1", "wokwi-resistor", "wokwi-lcd1602", "board-ssd1306"]
        );
        assert_eq!((parts[2].left, parts[2].top, parts[2].rotation), (1.0, 2.0, 90.0));
        assert_eq!([&parts[2].attrs["value"], &parts[3].attrs["pins"]], ["4k7", "i2c"]);
        assert_eq!([&wires[0].from.pin, &wires[0].color], ["SDA", "#123456"]);
        assert_eq!([&sketches[0].files["sketch.ino"], &sketches[0].files["libraries.txt"]], ["a\nb", "Servo\nA B\n"]);
    }
}
