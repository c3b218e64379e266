timeout: 17s
steps:
  - wait-serial: ready
  - expect-pin: uno:4=high
  - set: { part: eye, distance: 40 }
  - expect-pin: uno:4=low

  # A byte from the phone sets the inputs of each chip's last gate.
  - poke: { part: phone, code: 48 }
  - wait-serial: got 0
  - expect-pin: hc00:4Y=high
  - expect-pin: hc02:4Y=high
  - expect-pin: hc08:4Y=low
  - expect-pin: hc32:4Y=low
  - expect-pin: hc86:4Y=low
  - expect-pin: hc04:6Y=high
  - poke: { part: phone, code: 49 }
  - wait-serial: got 1
  - expect-pin: hc00:4Y=high
  - expect-pin: hc02:4Y=low
  - expect-pin: hc08:4Y=low
  - expect-pin: hc32:4Y=high
  - expect-pin: hc86:4Y=high
  - expect-pin: hc04:6Y=low
  - poke: { part: phone, code: 50 }
  - wait-serial: got 2
  - expect-pin: hc00:4Y=high
  - expect-pin: hc02:4Y=low
  - expect-pin: hc08:4Y=low
  - expect-pin: hc32:4Y=high
  - expect-pin: hc86:4Y=high
  - expect-pin: hc04:6Y=high
  - poke: { part: phone, code: 51 }
  - wait-serial: got 3
  - expect-pin: hc00:4Y=low
  - expect-pin: hc02:4Y=low
  - expect-pin: hc08:4Y=high
  - expect-pin: hc32:4Y=high
  - expect-pin: hc86:4Y=low
  - expect-pin: hc04:6Y=low

  # 20 L/min is 150 Hz, so 30 pulses in 200 ms.
  - set: { part: water, flow: 20 }
  - delay: 200ms
  - set: { part: water, flow: 0 }
  - delay: 50ms
  - poke: { part: phone, code: 48 }
  - wait-serial: got 0 after 30 pulses

  # The SGP30 warms up for 15 s. The datasheet gives 0x92 as the CRC of 0xbeef.
  - poke: { part: phone, code: 97 }
  - wait-serial: busy 1 90 4c 0 0 81
  - delay: 15s
  - poke: { part: phone, code: 97 }
  - wait-serial: busy be ef 92 1 90 4c
