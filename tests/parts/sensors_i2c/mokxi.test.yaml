timeout: 3s
fail-on: absent
tests:
  - name: MPU6050
    steps:
      - write-serial: 69w75;69r01;69w3b;69r06;
      - wait-serial: =68;=000000000000;
      - set: { part: imu, accelX: -0.5, accelY: 3, temperature: 37.53, rotationZ: 250 }
      - write-serial: 69w6b00;69w3b;69r0e;
      - wait-serial: =E0007FFF40000154000000007FEE;
      - write-serial: 69w1909011818;69w3801;69w3b;69r0e;
      - wait-serial: =FC00180008000154000000001004;
      - expect-toggles: { pin: imu:INT, during: 100ms, count: 20 }
      - write-serial: 69w3720;
      - delay: 30ms
      - expect-pin: imu:INT=high
      - write-serial: 69w19ff;69w3a;69r01;69w3a;69r01;
      - wait-serial: =01;=00;
      - expect-pin: imu:INT=low
      - write-serial: 69w6b80;69w6b;69r01;
      - wait-serial: =40;
  - name: DS1307
    steps:
      - write-serial: 68w00;68r08;
      - wait-serial: =5959230428022403;
      - delay: 1s
      - write-serial: 68w00;68r07;
      - wait-serial: =00000005290224;
      - write-serial: 68w3fab5959710731129910;68w3f;68r02;
      - wait-serial: =AB59;
      - expect-toggles: { pin: rtc:SQW, during: 1100ms, count: 2 }
      - write-serial: 68w00;68r07;
      - wait-serial: =00005201010100;
      - write-serial: 68w0711;
      - delay: 5ms
      - expect-toggles: { pin: rtc:SQW, during: 125ms, count: 1024 }
      - write-serial: 68w0080;
      - delay: 5ms
      - expect-toggles: { pin: rtc:SQW, during: 10ms, count: 0 }
      - expect-probe: { part: rtc, probe: running, value: 0 }
  - name: BMP180, with the datasheet's example
    steps:
      - write-serial: 77wd0;77r01;77waa;77r06;77wf42e;77wf4;77r01;
      - wait-serial: =55;=0198FFB8C7D1;=2E;
      - delay: 4.5ms
      - write-serial: 77wf6;77r02;77wf434;
      - wait-serial: =6CFA;
      - delay: 6ms
      - write-serial: 77wf4;77r05;
      - wait-serial: =14005D2300;
  - name: BME280, with the datasheet's example
    steps:
      - write-serial: 76wd0;76r01;76w88;76r06;76wf7;76r08;
      - wait-serial: =60;=706B436718FC;=8000008000008000;
      - write-serial: 76wf201f504f425;76wf3;76r02;
      - wait-serial: =0825;
      - delay: 10ms
      - write-serial: 76wf3;76r0c;
      - wait-serial: =00240400655AC07EED006AAD;
  - name: AHT20
    steps:
      - write-serial: 38wac3300;38r01;
      - wait-serial: =98;
      - delay: 80ms
      - write-serial: 38r07;
      - wait-serial: =18800006000023;
  - name: BH1750, with the datasheet's example
    steps:
      - set: { part: bh1750, lux: 28066.7 }
      - write-serial: 23w10;23r02;
      - wait-serial: =0000;
      - delay: 180ms
      - write-serial: 23r02;23w21;
      - wait-serial: =8390;
      - set: { part: bh1750, lux: 7.5 }
      - delay: 180ms
      - set: { part: bh1750, lux: 1000 }
      - delay: 180ms
      - write-serial: 23r02;
      - wait-serial: =0012;
