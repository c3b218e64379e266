timeout: 1s
tests:
  - name: outputs follow their curves
    steps:
      - write-serial: "?"
      - wait-serial: 523 250 210 51 153 391;
      - expect-pin: uno:2=low
      - expect-pin: uno:3=high
      - expect-pin: uno:4=high
      - set: { part: ntc, temperature: 25 }
      - set: { part: light, lux: 10 }
      - set: { part: gas, gas: 100000 }
      - set: { part: lm35, temperature: 150 }
      - set: { part: tmp36, temperature: -40 }
      - set: { part: soil, moisture: 100 }
      - set: { part: fc51, distance: 10 }
      - write-serial: "?"
      - wait-serial: 512 853 1010 307 20 260;
      - expect-pin: uno:2=high
      - expect-pin: uno:3=low
      - expect-pin: uno:4=low
      - expect-probe: { part: lm35, probe: volts, value: 1.5 }
  - name: motion prolongs only a pulse that retriggers
    steps:
      - expect-pin: uno:5=low
      - set: { part: pir, motion: 1 }
      - set: { part: once, motion: 1 }
      - delay: 120ms
      - expect-pin: uno:5=high
      - expect-pin: uno:6=low
      - set: { part: pir, motion: 0 }
      - delay: 99ms
      - expect-pin: uno:5=high
      - expect-pin: uno:6=high
      - delay: 2ms
      - set: { part: pir, trigger: 1 }
      - expect-pin: uno:5=low
      - delay: 50ms
      - set: { part: pir, trigger: 1 }
      - expect-pin: uno:5=high
