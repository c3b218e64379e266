steps:
  - delay: 30ms
  - expect-led-off: led
  - press: button
  - delay: 30ms
  - expect-probe: { part: led, min: 0.45, max: 0.55 }
  - set: { part: knob, position: 0.25 }
  - delay: 30ms
  - expect-probe: { part: led, min: 0.2, max: 0.3 }
