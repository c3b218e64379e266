timeout: 1s
steps:
  # Silent until CMD0, and no reads while it is idle.
  - wait-serial: "start FF 01 01 00 00 01 AA 05 01 00 00 80 FF 80 00;"
  - wait-serial: "size 00 FE 8388608;"
  - wait-serial: "cid 00 FE 4D 58;"
  - wait-serial: "partition 00 FE 55 AA 00 FE FAT16;"
  - wait-serial: "single 00 busy 05 00 00;"
  - wait-serial: "multiple 00 busy 05 busy 05 00 00 FE 02;"
  - wait-serial: "erase 10 00 00 00 busy;"
  - wait-serial: "read 00 FE A1 FE 00 FE C3 00;"
  - wait-serial: "refused 40 20 04 00 FE 00 08 00;"
  - wait-serial: "crc 00 00 00 08 00 0B;"
  - wait-serial: "part 00 00 FE A1;"
  - expect-probe: { part: sd, min: 3, max: 3 }
  - set: { part: sd, inserted: false }
  - wait-serial: "out FF;"
  - set: { part: sd, inserted: true }
  - wait-serial: "start FF 01"
  - wait-serial: "kept 00 FE A1;"
