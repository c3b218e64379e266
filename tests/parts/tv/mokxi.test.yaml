steps:
  - wait-serial: sent
  - expect-probe: { part: tv, probe: fields, value: 4 }
  - expect-pixel: { part: tv, x: 386, y: 200, color: '#ffffff' }
  - expect-pixel: { part: tv, x: 767, y: 299, color: '#ffffff' }
  - expect-pixel: { part: tv, x: 382, y: 200, color: '#000000' }
  - expect-pixel: { part: tv, x: 500, y: 199, color: '#000000' }
  - expect-pixel: { part: tv, x: 500, y: 300, color: '#000000' }
  - delay: 100ms
  - expect-probe: { part: tv, value: 0 }
