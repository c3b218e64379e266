timeout: 1s
tests:
  - name: four digits scanned at 50 Hz, with ghosts
    steps:
      - write-serial: s
      - wait-display: { part: scanned, text: "1.53" }
      - expect-probe: { part: scanned, probe: digit2, value: 0x86 }
      - expect-probe: { part: scanned, value: 13 }
      - wait-display: { part: scanned, text: "1.54" }
      - wait-display: { part: scanned, text: " " }
  - name: a lone digit with a common anode
    steps:
      - write-serial: l
      - wait-display: { part: lone, text: 1 }
      - wait-display: { part: lone, text: 2, timeout: 15ms }
      - wait-display: { part: lone, text: 9 }
  - name: TM1637
    steps:
      - write-serial: t
      - wait-serial: 15
      - expect-display: { part: clock, text: " " }
      - write-serial: "n"
      - wait-display: { part: clock, text: "13:09" }
      - expect-probe: { part: clock, probe: brightness, value: 0.625 }
      - expect-probe: { part: clock, probe: colon, value: 1 }
      - write-serial: f
      - wait-display: { part: clock, text: SOS }
      - expect-display: { part: clock, text: 505 }
      - write-serial: o
      - wait-display: { part: clock, text: " " }
      - name: switch it on, and write over it at once
        write-serial: nt
      - wait-display: { part: clock, text: 505 }
  - name: MAX7219
    steps:
      - write-serial: m
      - delay: 5ms
      - name: it starts shut down
        expect-probe: { part: near, value: 0 }
      - write-serial: w
      - delay: 5ms
      - name: only the first row is scanned
        expect-probe: { part: near, value: 3 }
      - expect-probe: { part: far, value: 3 }
      - name: a Parola module has bit 0 at the left, and the one nearest DIN is at the right
        expect-pixel: { part: near, x: 8, y: 0, color: "#ffffff" }
      - expect-pixel: { part: near, x: 9, y: 0, color: "#000000" }
      - name: an FC-16 module has bit 0 at the right
        expect-pixel: { part: far, x: 7, y: 0, color: "#ffffff" }
      - write-serial: a
      - delay: 5ms
      - expect-probe: { part: far, value: 11 }
      - expect-probe: { part: near, value: 3 }
      - write-serial: d
      - delay: 5ms
      - name: a decoded 8 with its point fills a row
        expect-probe: { part: far, value: 16 }
      - expect-probe: { part: near, probe: brightness, value: 0.46875 }
      - write-serial: x
      - delay: 5ms
      - expect-probe: { part: near, value: 65 }
