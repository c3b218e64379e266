timeout: 1s
tests:
  - name: rows, fonts, shifting and switching off
    steps:
      - write-serial: t
      - wait-serial: written
      - expect-display: { part: wide, text: "NOT ARMED\n21°C ¥ ⓪" }
      - expect-display: { part: wide, row: 1, text: '/^\d+°C/' }
      - expect-display: { part: tall, text: "a row of twenty ends\n\nété \\\nlast" }
      - expect-display: { part: small, row: 1, text: small }
      - delay: 11ms
      - expect-probe: { part: wide, probe: backlight, value: 1 }
      - expect-probe: { part: tall, probe: backlight, value: 1 }
      - expect-probe: { part: small, probe: backlight, value: 0 }
      - expect-probe: { part: small, value: 5 }
      - write-serial: s
      - wait-display: { part: wide, row: 0, text: OT ARMED }
      - write-serial: o
      - wait-display: { part: wide, text: " " }
      - expect-probe: { part: wide, probe: "on", value: 0 }
      - name: with one line, the second row is dark
        write-serial: "1"
      - wait-display: { part: small, text: " " }
  - name: reads, the busy flag and writing leftwards
    steps:
      - write-serial: rbl
      - wait-serial: "41xy\r\n41xy\r\n"
      - wait-serial: /busy for 1[5-7]\d\d$/
      - wait-display: { part: wide, row: 0, text: cba }
  - name: a text that is cleared at once is seen
    steps:
      - write-serial: c
      - wait-display: { part: wide, text: "09" }
      - wait-display: { part: wide, text: "10" }
      - wait-display: { part: wide, text: flash }
      - wait-display: { part: wide, text: end }
  - name: a display that is redrawn without a pause can be read
    steps:
      - write-serial: f
      - delay: 50ms
      - expect-display: { part: small, text: "redrawn\nfor ever" }
  - name: so can a value that is blanked along with its label
    steps:
      - write-serial: v
      - delay: 50ms
      - expect-display: { part: wide, text: "value:42" }
