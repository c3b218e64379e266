//! Files onto a freshly formatted [`Disk`], and off one that firmware may have left in any state.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashSet};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;

use fatfs::{Date, DateTime, FatType, FileSystem, FormatVolumeOptions, FsOptions, Time, TimeProvider};

use super::{BLOCK_BYTES, Block, Disk};

/// The most that the files of one card may hold, as they are all in memory.
pub const MOST_CONTENT_BYTES: u64 = 1 << 30;
pub const DEEPEST_FOLDER: usize = 64;

/// Anything smaller would be FAT12, which Arduino's libraries cannot read.
const FEWEST_BLOCKS: u32 = 4352;
const MOST_FAT16_BYTES: u64 = 1 << 30;
const PARTITION_START: u32 = 64;
const PARTITION_ENTRY: usize = 446;
const ENTRY_BYTES: usize = 32;
const LONG_NAME_CHARACTERS_PER_ENTRY: usize = 13;

/// By path, with `/` between names. The folders above each entry are in it too.
pub type Tree = BTreeMap<String, Entry>;

#[derive(Clone, Debug, PartialEq)]
pub enum Entry {
    Folder,
    File(Vec<u8>),
}

pub struct Contents {
    pub tree: Tree,
    /// Clusters that are in use but belong to nothing: a file was left open, or a folder was overwritten.
    pub lost_clusters: u32,
}

/// Whether FAT can keep this name as it is. Such a name is also a single step of a path on every host.
pub fn is_valid_name(name: &str) -> bool {
    let is_refused = |it: char| it.is_control() || it >= char::REPLACEMENT_CHARACTER || r#""*/:<>?\|"#.contains(it);
    (1..=255).contains(&name.len()) && !name.ends_with(['.', ' ']) && !name.contains(is_refused)
}

/// A card with one partition that holds `tree`. The same files always give the same bytes.
pub fn pack(bytes: u64, tree: &Tree) -> io::Result<Disk> {
    let mut disk = Disk::zeroed(((bytes / BLOCK_BYTES as u64) as u32).max(FEWEST_BLOCKS));
    format(&mut disk, tree)?;
    // A name such as `LONGNA~1.TXT` must be there before it can be made up for a longer one.
    let mut entries: Vec<_> = tree.iter().collect();
    entries.sort_by_key(|(path, _)| {
        let name = path.rsplit('/').next().unwrap_or(path);
        (path.matches('/').count(), if name.contains('~') { name.len() } else { usize::MAX })
    });

    let volume = mount(&mut disk)?;
    for (path, entry) in &entries {
        match entry {
            Entry::Folder => drop(volume.root_dir().create_dir(path)?),
            Entry::File(_) => drop(volume.root_dir().create_file(path)?),
        }
    }
    let is_fat32 = volume.fat_type() == FatType::Fat32;
    volume.unmount()?;
    mend_dot_entries(&mut disk, is_fat32);

    let volume = mount(&mut disk)?;
    for (path, entry) in entries {
        if let Entry::File(content) = entry {
            volume.root_dir().open_file(path)?.write_all(content)?;
        }
    }
    volume.unmount()?;
    Ok(disk)
}

fn format(disk: &mut Disk, tree: &Tree) -> io::Result<()> {
    let mut options = FormatVolumeOptions::new();
    let is_fat16 = disk.bytes() <= MOST_FAT16_BYTES;
    if is_fat16 {
        // The root folder cannot grow, so it gets room for what firmware may add.
        let entries_for = |name: &String| 1 + name.len().div_ceil(LONG_NAME_CHARACTERS_PER_ENTRY);
        let needed: usize = tree.keys().filter(|path| !path.contains('/')).map(entries_for).sum();
        let root_entries = (needed + 256).next_multiple_of(512).min(1 << 15);
        let cluster_bytes = (1 << (disk.bytes() / 8192).ilog2()).clamp(512, 32 << 10);
        options = options.bytes_per_cluster(cluster_bytes).max_root_dir_entries(root_entries as u16);
    }
    fatfs::format_volume(Volume::new(disk, PARTITION_START), options)?;

    let mut master_boot_record = [0; BLOCK_BYTES];
    let kind = if is_fat16 { 0x0E } else { 0x0C };
    let no_geometry = [0, 0xFE, 0xFF, 0xFF, kind, 0xFE, 0xFF, 0xFF];
    let [start, length] = [PARTITION_START, disk.blocks() - PARTITION_START].map(u32::to_le_bytes);
    master_boot_record[PARTITION_ENTRY..][..16].copy_from_slice(&[&no_geometry[..], &start, &length].concat());
    master_boot_record[510..].copy_from_slice(&[0x55, 0xAA]);
    disk.write(0, &master_boot_record);
    Ok(())
}

fn mount(disk: &mut Disk) -> io::Result<FileSystem<Volume<'_>>> {
    FileSystem::new(Volume::new(disk, PARTITION_START), FsOptions::new().time_provider(&FixedTime))
}

/// `.` and `..` must be a folder's first two entries, but fatfs puts a long name before each. In FAT32 it also gives
/// the root's cluster where 0 belongs. All files are still empty, so whatever looks like a folder is one.
fn mend_dot_entries(disk: &mut Disk, is_fat32: bool) {
    const DELETED: u8 = 0xE5;
    const FAT32_ROOT_CLUSTER: u64 = 2;
    for (index, block) in disk.clone().stored().filter(|(_, block)| block[ENTRY_BYTES..].starts_with(b".          ")) {
        let mut block = *block;
        let (entries, _) = block.as_chunks_mut::<ENTRY_BYTES>();
        entries.swap(0, 1);
        entries.swap(1, 3);
        (entries[2][0], entries[3][0]) = (DELETED, DELETED);
        if is_fat32 && number(&entries[1][20..22]) << 16 | number(&entries[1][26..28]) == FAT32_ROOT_CLUSTER {
            entries[1][26] = 0;
        }
        disk.write(index, &block);
    }
}

/// Reads every file, or says what is wrong with the file system.
pub fn unpack(disk: &Disk) -> io::Result<Contents> {
    let layout = Layout::find(disk).ok_or_else(|| io::Error::other("it has no FAT file system"))?;
    let (mut copy, visited) = (disk.clone(), RefCell::default());
    let once_only = Some((layout.data, &visited));
    let volume = FileSystem::new(Volume { once_only, ..Volume::new(&mut copy, layout.start) }, FsOptions::new())?;
    let (mut tree, mut content_bytes) = (Tree::new(), 0);
    let mut folders = vec![(String::new(), volume.root_dir())];
    while let Some((prefix, folder)) = folders.pop() {
        for entry in folder.iter() {
            let entry = entry?;
            if matches!(entry.short_file_name_as_bytes(), b"." | b"..") {
                continue;
            }
            let path = prefix.clone() + &entry.file_name();
            let broken = |problem: &str| io::Error::other(format!("{path:?} {problem}"));
            content_bytes += entry.len();
            let found = if !is_valid_name(&entry.file_name()) {
                return Err(broken("is not a valid name"));
            } else if path.matches('/').count() > DEEPEST_FOLDER {
                return Err(broken(&format!("is more than {DEEPEST_FOLDER} folders deep")));
            } else if content_bytes > MOST_CONTENT_BYTES {
                return Err(broken("takes the files past the limit of 1 GB"));
            } else if entry.is_dir() {
                folders.push((format!("{path}/"), entry.to_dir()));
                Entry::Folder
            } else {
                let (mut content, visited_before) = (vec![0; entry.len() as usize], visited.borrow().len());
                entry.to_file().read_exact(&mut content).map_err(|_| broken("has a broken chain of clusters"))?;
                if visited.borrow().len() != visited_before + content.len().div_ceil(BLOCK_BYTES) {
                    return Err(broken("lies outside the clusters"));
                }
                Entry::File(content)
            };
            if tree.insert(path.clone(), found).is_some() {
                return Err(broken("is there twice"));
            }
        }
    }
    let stats = volume.stats()?;
    let starts_cluster = |block: &&u32| (*block - layout.data).is_multiple_of(layout.cluster_blocks);
    let in_use = stats.total_clusters().saturating_sub(stats.free_clusters());
    let reached = visited.borrow().iter().filter(starts_cluster).count();
    Ok(Contents { tree, lost_clusters: in_use.saturating_sub(reached as u32) })
}

/// Where the parts of a volume start, in blocks of the disk.
struct Layout {
    start: u32,
    /// The first cluster.
    data: u32,
    cluster_blocks: u32,
}

impl Layout {
    /// In the first partition, or else on a disk that has no partitions.
    fn find(disk: &Disk) -> Option<Layout> {
        let partition = number(&disk.read(0)[PARTITION_ENTRY + 8..][..4]) as u32;
        [partition, 0].into_iter().find_map(|start| Layout::at(start, disk))
    }

    fn at(start: u32, disk: &Disk) -> Option<Layout> {
        let boot_sector = disk.read(start);
        let field = |bytes: Range<usize>| number(&boot_sector[bytes]);
        let short_or_long = |short, long| Some(field(short)).filter(|&it| it != 0).unwrap_or(field(long));
        let fat_blocks = short_or_long(22..24, 36..40);
        let end = u64::from(start) + short_or_long(19..21, 32..36);
        let root = u64::from(start) + field(14..16) + field(16..17) * fat_blocks;
        let data = root + (field(17..19) * ENTRY_BYTES as u64).div_ceil(BLOCK_BYTES as u64);
        let cluster_blocks = field(13..14) as u32;
        let is_sound = field(11..13) == BLOCK_BYTES as u64 && cluster_blocks.is_power_of_two() && data < end;
        (is_sound && end <= disk.blocks().into()).then_some(Layout { start, data: data as u32, cluster_blocks })
    }
}

fn number(little_endian: &[u8]) -> u64 {
    little_endian.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

/// The part of a disk from block `start` on, as a file.
struct Volume<'a> {
    disk: &'a mut Disk,
    start: u32,
    position: u64,
    /// From this block on, none may be read twice: that is a loop, or two files in one place. With those read so far.
    once_only: Option<(u32, &'a RefCell<HashSet<u32>>)>,
}

impl Volume<'_> {
    fn new(disk: &mut Disk, start: u32) -> Volume<'_> {
        Volume { disk, start, position: 0, once_only: None }
    }

    fn length(&self) -> u64 {
        u64::from(self.disk.blocks() - self.start) * BLOCK_BYTES as u64
    }

    /// Moves on by `wanted` bytes or to the end of the block, and gives the block and the bytes of it that were passed.
    fn advance(&mut self, wanted: usize) -> io::Result<(u32, Range<usize>)> {
        if self.position >= self.length() {
            return Err(io::Error::other("a cluster lies outside the card"));
        }
        let (block, offset) = (self.position / BLOCK_BYTES as u64, (self.position % BLOCK_BYTES as u64) as usize);
        let range = offset..BLOCK_BYTES.min(offset + wanted);
        self.position += range.len() as u64;
        Ok((self.start + block as u32, range))
    }
}

impl Read for Volume<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (index, range) = self.advance(buffer.len())?;
        if let Some((first, visited)) = self.once_only
            && range.contains(&0)
            && index >= first
            && !visited.borrow_mut().insert(index)
        {
            return Err(io::Error::other("a cluster is used twice"));
        }
        (&self.disk.read(index)[range]).read(buffer)
    }
}

impl Write for Volume<'_> {
    fn write(&mut self, buffer: &[u8]) -> io::Result<usize> {
        let (index, range) = self.advance(buffer.len())?;
        let mut block: Block = *self.disk.read(index);
        let length = (&mut block[range]).write(buffer)?;
        self.disk.write(index, &block);
        Ok(length)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Seek for Volume<'_> {
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        self.position = match target {
            SeekFrom::Start(position) => position,
            SeekFrom::Current(offset) => self.position.saturating_add_signed(offset),
            SeekFrom::End(offset) => self.length().saturating_add_signed(offset),
        };
        Ok(self.position)
    }
}

/// The date that Arduino's SD library gives files while it has no clock.
#[derive(Debug)]
struct FixedTime;

impl TimeProvider for FixedTime {
    fn get_current_date(&self) -> Date {
        Date { year: 2000, month: 1, day: 1 }
    }

    fn get_current_date_time(&self) -> DateTime {
        DateTime { date: self.get_current_date(), time: Time { hour: 0, min: 0, sec: 0, millis: 0 } }
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    fn random_tree(random: &mut Rng) -> Tree {
        let mut tree = Tree::new();
        let mut folders = vec![String::new()];
        for index in 0..random.usize(1..40) {
            let name = random.choice(["a", "Long name é.text", ".hidden", "LONGNA~", "x.y."]).unwrap();
            let path = format!("{}{name}{index}", random.choice(&folders).unwrap());
            if random.usize(..4) == 0 {
                folders.push(format!("{path}/"));
                tree.insert(path, Entry::Folder);
            } else {
                tree.insert(path, Entry::File((0..random.usize(..3000)).map(|_| random.u8(..)).collect()));
            }
        }
        tree
    }

    #[test]
    fn files_come_off_a_card_of_any_size_as_they_went_on() {
        let mut random = Rng::with_seed(1);
        for bytes in [2 << 20, (4 << 20) + 512, 8 << 20, 255 << 20, 1 << 30, (1 << 30) + 512, 32 << 30] {
            let tree = random_tree(&mut random);
            let mut disk = pack(bytes, &tree).unwrap();
            let contents = unpack(&disk).unwrap();
            assert_eq!((&contents.tree, contents.lost_clusters), (&tree, 0), "{bytes}");
            assert!(disk.stored().len() < 400, "{disk:?}");
            assert_eq!(disk, pack(bytes, &tree).unwrap());
            let expected = if bytes > 1 << 30 { FatType::Fat32 } else { FatType::Fat16 };
            assert_eq!(mount(&mut disk).unwrap().fat_type(), expected, "{bytes}");
        }
    }

    #[test]
    fn the_root_folder_holds_more_than_its_usual_512_entries() {
        let tree: Tree = (0..300).map(|index| (format!("{index}.txt"), Entry::File(Vec::new()))).collect();
        assert_eq!(unpack(&pack(8 << 20, &tree).unwrap()).unwrap().tree, tree);
    }

    #[test]
    fn a_damaged_card_is_refused_or_gives_valid_names() {
        let mut refused = 0;
        for seed in 0..600 {
            let mut random = Rng::with_seed(seed);
            let mut tree = random_tree(&mut random);
            // With files of zeros, all that is stored belongs to the file system.
            for entry in tree.values_mut() {
                if let Entry::File(content) = entry {
                    content.fill(0);
                }
            }
            let mut disk = pack(2 << 20, &tree).unwrap();
            let stored: Vec<_> = disk.stored().map(|(index, _)| index).collect();
            for _ in 0..30 {
                let index = *random.choice(&stored).unwrap();
                let mut block = *disk.read(index);
                block[random.usize(..BLOCK_BYTES)] = if random.bool() { random.u8(..8) } else { random.u8(..) };
                disk.write(index, &block);
            }
            match unpack(&disk) {
                Ok(contents) => assert!(contents.tree.keys().flat_map(|path| path.split('/')).all(is_valid_name)),
                Err(_) => refused += 1,
            }
        }
        assert!((100..600).contains(&refused), "{refused}");
    }
}
