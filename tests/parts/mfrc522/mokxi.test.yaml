timeout: 2s
steps:
  # The CRC is the example in ISO/IEC 14443-3.
  - wait-serial: "reset 923F crc CF26;"
  - expect-probe: { part: rfid, probe: antenna, min: 1 }
  - write-serial: "726;"
  - wait-serial: "=none in 5;"

  # A Classic card, which is read only after authenticating.
  - set: { part: rfid, tagPresent: 1 }
  - write-serial: "726;"
  - wait-serial: "=0400;"
  - write-serial: " 9320;"
  - wait-serial: "=DEADBEEF22;"
  - write-serial: "+9370DEADBEEF22;"
  - wait-serial: "=08B6DD;"
  - write-serial: "+3004;"
  - wait-serial: "=04;"
  - write-serial: "726;"
  - wait-serial: "=0400;"
  - write-serial: "+9370DEADBEEF22;"
  - wait-serial: "=08B6DD;"
  - write-serial: "!6004000000000000DEADBEEF;"
  - wait-serial: "=none in 7;"
  - write-serial: "726;"
  - wait-serial: "=0400;"
  - write-serial: "+9370DEADBEEF22;"
  - wait-serial: "=08B6DD;"
  - write-serial: "!6004FFFFFFFFFFFFDEADBEEF;"
  - wait-serial: "=;"

  # A value block of 5, plus 3. Key A reads as zeros.
  - write-serial: "+A005;"
  - wait-serial: "=0A;"
  - write-serial: "+05000000FAFFFFFF0500000005FA05FA;"
  - wait-serial: "=0A;"
  - write-serial: "+C105;"
  - wait-serial: "=0A;"
  - write-serial: "+03000000;"
  - wait-serial: "=none in 6;"
  - write-serial: "+B005;"
  - wait-serial: "=0A;"
  - write-serial: "+3005;"
  - wait-serial: "=08000000F7FFFFFF0800000005FA05FA718A;"
  - write-serial: "+3007;"
  - wait-serial: "=000000000000FF078069FFFFFFFFFFFFD455;"

  # With the access bits 78 77 88, only key B may write.
  - write-serial: "+A007;"
  - wait-serial: "=0A;"
  - write-serial: "+FFFFFFFFFFFF78778869FFFFFFFFFFFF;"
  - wait-serial: "=0A;"
  - write-serial: "+A004;"
  - wait-serial: "=04;"
  - write-serial: "plain;"

  # Only WUPA wakes a halted card.
  - write-serial: "726;"
  - wait-serial: "=0400;"
  - write-serial: "+9370DEADBEEF22;"
  - wait-serial: "=08B6DD;"
  - write-serial: "+5000;"
  - wait-serial: "=none in 5;"
  - write-serial: "726;"
  - wait-serial: "=none in 5;"
  - write-serial: "752;"
  - wait-serial: "=0400;"

  # An Ultralight has two cascade levels. Reads wrap around, and the UID cannot be written.
  - set: { part: rfid, card: 4 }
  - write-serial: "726;"
  - wait-serial: "=4400;"
  - write-serial: " 9320;"
  - wait-serial: "=88041122BF;"
  - write-serial: "+937088041122BF;"
  - wait-serial: "=04DA17;"
  - write-serial: " 9520;"
  - wait-serial: "=3344556644;"
  - write-serial: "+95703344556644;"
  - wait-serial: "=00FE51;"
  - write-serial: "+A20FCAFEF00D;"
  - wait-serial: "=0A;"
  - write-serial: "+300F;"
  - wait-serial: "=CAFEF00D041122BF334455664448000019BF;"
  - write-serial: "+A20100000000;"
  - wait-serial: "=00;"
  - expect-probe: { part: rfid, min: 5, max: 5 }
