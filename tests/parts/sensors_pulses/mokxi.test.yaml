timeout: 2s
fail-on: absent
tests:
  - name: DHT frames, as in the datasheet's examples
    steps:
      - write-serial: abB
      - wait-serial: 028C015FEE;silent;2800180040;
      - set: { part: dht22, temperature: -10.1 }
      - write-serial: a
      - wait-serial: 028C806573;
      - expect-probe: { part: dht22, probe: readings, value: 2 }
  - name: HC-SR04
    steps:
      - write-serial: d
      - wait-serial: 400;
      - set: { part: sonar, distance: 2 }
      - write-serial: d
      - wait-serial: 2;
  - name: HX711
    steps:
      - set: { part: scale, load: 5 }
      - write-serial: w
      - wait-serial: 2100;
      - expect-pin: scale:DT=high
      - set: { part: scale, load: -0.5 }
      - write-serial: wp
      - wait-serial: -210;;
      - expect-toggles: { pin: scale:DT, during: 250ms, count: 0 }
      - write-serial: pw
      - wait-serial: -210;
  - name: two DS18B20s on one bus
    steps:
      - write-serial: "10!"
      - wait-serial: 021CB801000000A2 50054B467F;280102030405069E 50054B467F;none;
      - write-serial: c10
      - wait-serial: 600;021CB801000000A2 91014B467F;280102030405069E 5EFF4B467F;
      - write-serial: 9c1!
      - wait-serial: ;75;021CB801000000A2 900164001F;280102030405069E 60FF64001F;
      - expect-probe: { part: first, probe: resolution, value: 9 }
