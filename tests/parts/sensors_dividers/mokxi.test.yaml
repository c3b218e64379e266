timeout: 1s
steps:
  - write-serial: "?"
  - wait-serial: 773 256 0;
  - set: { part: ldr, lux: 10 }
  - set: { part: thermistor, temperature: 0 }
  - set: { part: photo, lux: 1000 }
  - write-serial: "?"
  - wait-serial: 170 541 512;
  - expect-probe: { part: ldr, value: 50000 }
