//! A cached object names its sources by where they were when it was compiled. This gives them their present paths.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use addr2line::gimli::{self, Dwarf, EndianSlice, LittleEndian};
use object::read::elf::ElfFile32;
use object::{Object, ObjectSection};
use regex::{Captures, Regex};

type Slice<'a> = EndianSlice<'a, LittleEndian>;

/// In an ELF32 section header: its length, and where `sh_offset` and `sh_size` are.
const SECTION_HEADER_SIZE: usize = 40;
const SH_OFFSET: usize = 16;
const SH_SIZE: usize = 20;

/// In a line table of DWARF 2 to 4: where `header_length` is, and where what it counts starts.
const HEADER_LENGTH: usize = 6;
const HEADER_START: usize = 10;

/// From the recorded name of a source to its present path, where they differ.
#[derive(Default)]
pub struct Moves(HashMap<PathBuf, String>);

impl Moves {
    pub fn add(&mut self, recorded: &str, present: String) {
        if recorded != present {
            self.0.insert(recorded.into(), present);
        }
    }

    /// The linker takes the places in its messages from the debug information.
    pub fn in_messages(&self, messages: &str) -> String {
        let recorded = self.0.keys().filter(|path| path.is_absolute()).filter_map(|path| path.to_str());
        let mentioned: Vec<String> = recorded.filter(|path| messages.contains(path)).map(regex::escape).collect();
        match Regex::new(&format!("(?m)(^|: )({}):", mentioned.join("|"))) {
            Ok(place) if !mentioned.is_empty() => {
                let present = |found: &Captures| format!("{}{}:", &found[1], self.0[Path::new(&found[2])]);
                place.replace_all(messages, present).into_owned()
            }
            _ => messages.into(),
        }
    }

    /// Adds a corrected copy of each line table that needs one, and points its unit at that. `None` if none does.
    pub fn in_elf(&self, elf: &[u8]) -> Option<Vec<u8>> {
        if self.0.is_empty() {
            return None;
        }
        let file = ElfFile32::<object::LittleEndian>::parse(elf).ok()?;
        let range = |name| -> Option<Range<usize>> {
            let (start, size) = file.section_by_name(name)?.file_range()?;
            Some(start as usize..(start + size) as usize)
        };
        let contents = |name| range(name).and_then(|range| elf.get(range)).unwrap_or_default();
        let dwarf = Dwarf::load(|id| Ok::<_, ()>(Slice::new(contents(id.name()), LittleEndian))).ok()?;

        let old_tables = contents(".debug_line");
        let (mut elf, mut tables) = (elf.to_vec(), old_tables.to_vec());
        let mut headers = dwarf.units();
        while let Ok(Some(header)) = headers.next() {
            if let Ok(unit) = dwarf.unit(header)
                && let Some(table) = self.corrected_table(&unit, old_tables)
                && let Some(pointer) = table_pointer(&unit)
            {
                set(&mut elf, range(".debug_info")?.start + pointer, tables.len());
                tables.extend(table);
            }
        }
        if tables.len() == old_tables.len() {
            return None;
        }
        let section_headers = file.elf_header().e_shoff.get(object::LittleEndian) as usize;
        let header = section_headers + file.section_by_name(".debug_line")?.index().0 * SECTION_HEADER_SIZE;
        let end = elf.len();
        set(&mut elf, header + SH_OFFSET, end);
        set(&mut elf, header + SH_SIZE, tables.len());
        Some([elf, tables].concat())
    }

    /// Later versions than 4 come only from precompiled libraries, since we ask for version 2.
    fn corrected_table(&self, unit: &gimli::Unit<Slice>, tables: &[u8]) -> Option<Vec<u8>> {
        let header = unit.line_program.as_ref()?.header();
        if header.version() > 4 || header.format() != gimli::Format::Dwarf32 {
            return None;
        }
        let text = |value: gimli::AttributeValue<Slice>| match value {
            gimli::AttributeValue::String(text) => Some(text.slice().to_vec()),
            _ => None,
        };
        let folders: Vec<Vec<u8>> =
            header.include_directories().iter().map(|&name| text(name)).collect::<Option<_>>()?;
        let (mut file_list, mut is_changed) = (Vec::new(), false);
        for file in header.file_names() {
            // Folder 0 is the working folder, and is not in the list.
            let folder = (file.directory_index() as usize).checked_sub(1).and_then(|index| folders.get(index));
            let mut name = text(file.path_name())?;
            let folder_name = String::from_utf8_lossy(folder.map_or(&[], Vec::as_slice));
            if let Some(present) = self.0.get(&Path::new(&*folder_name).join(&*String::from_utf8_lossy(&name))) {
                (name, is_changed) = (present.clone().into_bytes(), true);
            } else if let Some(folder) = folder {
                name = [folder, &b"/"[..], &name].concat();
            }
            // The name's end, then folder 0, no date and no size.
            file_list.extend([name, vec![0; 4]].concat());
        }

        let old = tables.get(header.offset().0..)?.get(..4 + header.unit_length())?;
        let fixed_fields = if header.version() == 4 { 6 } else { 5 } + header.standard_opcode_lengths().len();
        // The list of folders is now empty, and both lists end in a 0.
        let mut table = [old.get(..HEADER_START + fixed_fields)?, &[0], &file_list, &[0]].concat();
        let header_length = table.len() - HEADER_START;
        table.extend(old.get(HEADER_START + header.header_length()..)?);
        let unit_length = table.len() - 4;
        set(&mut table, 0, unit_length);
        set(&mut table, HEADER_LENGTH, header_length);
        is_changed.then_some(table)
    }
}

/// Where in `.debug_info` the unit's `DW_AT_stmt_list` is.
fn table_pointer(unit: &gimli::Unit<Slice>) -> Option<usize> {
    let mut entries = unit.entries_raw(None).ok()?;
    for &attribute in entries.read_abbreviation().ok()??.attributes() {
        if attribute.name() == gimli::DW_AT_stmt_list {
            return Some(entries.next_offset().to_debug_info_offset(&unit.header)?.0);
        }
        entries.read_attribute(attribute).ok()?;
    }
    None
}

fn set(bytes: &mut [u8], at: usize, value: usize) {
    bytes[at..at + 4].copy_from_slice(&(value as u32).to_le_bytes());
}
