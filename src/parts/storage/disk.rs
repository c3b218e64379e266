//! What a memory card holds.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;

pub const BLOCK_BYTES: usize = 512;
pub type Block = [u8; BLOCK_BYTES];

/// Blocks of zeros take no memory, and a clone shares all blocks that it has not written.
#[derive(Clone, PartialEq)]
pub struct Disk {
    blocks: u32,
    stored: Arc<BTreeMap<u32, Arc<Block>>>,
}

impl Disk {
    pub fn zeroed(blocks: u32) -> Disk {
        Disk { blocks, stored: Arc::default() }
    }

    pub fn blocks(&self) -> u32 {
        self.blocks
    }

    pub fn bytes(&self) -> u64 {
        u64::from(self.blocks) * BLOCK_BYTES as u64
    }

    pub fn read(&self, index: u32) -> &Block {
        self.stored.get(&index).map_or(&[0; BLOCK_BYTES], |block| block)
    }

    pub fn write(&mut self, index: u32, block: &Block) {
        if self.read(index) == block {
            return;
        }
        let stored = Arc::make_mut(&mut self.stored);
        if *block == [0; BLOCK_BYTES] {
            stored.remove(&index);
        } else {
            stored.insert(index, Arc::new(*block));
        }
    }

    pub fn erase(&mut self, range: RangeInclusive<u32>) {
        Arc::make_mut(&mut self.stored).extract_if(range, |_, _| true).for_each(drop);
    }

    /// The blocks that are not all zeros, in order.
    pub fn stored(&self) -> impl ExactSizeIterator<Item = (u32, &Block)> {
        self.stored.iter().map(|(&index, block)| (index, &**block))
    }
}

impl fmt::Debug for Disk {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "Disk({} of {} blocks stored)", self.stored.len(), self.blocks)
    }
}
