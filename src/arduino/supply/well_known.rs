//! The libraries that an `#include` alone may bring.
//!
//! Anybody can publish a library with any header, and the index says nothing of how much one is used. So only a header
//! in this table leads to a download, and only of the library that it names.

/// A library's name in the Library Manager, and its headers.
const LIBRARIES: &[(&str, &[&str])] = &[
    ("AccelStepper", &["AccelStepper.h", "MultiStepper.h"]),
    ("Adafruit BME280 Library", &["Adafruit_BME280.h"]),
    ("Adafruit BMP085 Library", &["Adafruit_BMP085.h"]),
    ("Adafruit BMP280 Library", &["Adafruit_BMP280.h"]),
    ("Adafruit BusIO", &["Adafruit_I2CDevice.h", "Adafruit_SPIDevice.h"]),
    ("Adafruit GFX Library", &["Adafruit_GFX.h"]),
    ("Adafruit ILI9341", &["Adafruit_ILI9341.h"]),
    ("Adafruit MPU6050", &["Adafruit_MPU6050.h"]),
    ("Adafruit NeoPixel", &["Adafruit_NeoPixel.h"]),
    ("Adafruit PWM Servo Driver Library", &["Adafruit_PWMServoDriver.h"]),
    ("Adafruit SH110X", &["Adafruit_SH110X.h"]),
    ("Adafruit SSD1306", &["Adafruit_SSD1306.h"]),
    ("Adafruit ST7735 and ST7789 Library", &["Adafruit_ST7735.h", "Adafruit_ST7789.h"]),
    ("Adafruit Unified Sensor", &["Adafruit_Sensor.h"]),
    ("ArduinoJson", &["ArduinoJson.h"]),
    ("Bounce2", &["Bounce2.h"]),
    ("DallasTemperature", &["DallasTemperature.h"]),
    ("DHT sensor library", &["DHT.h", "DHT_U.h"]),
    ("DHT sensor library for ESPx", &["DHTesp.h"]),
    ("Encoder", &["Encoder.h"]),
    ("ESP32Servo", &["ESP32Servo.h"]),
    ("Ethernet", &["Ethernet.h"]),
    ("FastLED", &["FastLED.h"]),
    ("IRremote", &["IRremote.h", "IRremote.hpp"]),
    ("Keyboard", &["Keyboard.h"]),
    ("Keypad", &["Keypad.h"]),
    ("LedControl", &["LedControl.h"]),
    ("LiquidCrystal", &["LiquidCrystal.h"]),
    ("LiquidCrystal I2C", &["LiquidCrystal_I2C.h"]),
    ("MD_MAX72XX", &["MD_MAX72xx.h"]),
    ("MD_Parola", &["MD_Parola.h"]),
    ("MFRC522", &["MFRC522.h"]),
    ("Mouse", &["Mouse.h"]),
    ("NewPing", &["NewPing.h"]),
    ("NTPClient", &["NTPClient.h"]),
    ("OneWire", &["OneWire.h"]),
    ("PubSubClient", &["PubSubClient.h"]),
    ("RTClib", &["RTClib.h"]),
    ("SD", &["SD.h"]),
    ("Servo", &["Servo.h"]),
    ("SevSeg", &["SevSeg.h"]),
    ("Stepper", &["Stepper.h"]),
    ("Time", &["TimeLib.h"]),
    ("TimerOne", &["TimerOne.h"]),
    ("TM1637", &["TM1637Display.h"]),
    ("U8g2", &["U8g2lib.h", "U8x8lib.h"]),
];

pub fn library_with(header: &str) -> Option<&'static str> {
    LIBRARIES.iter().find(|(_, headers)| headers.contains(&header)).map(|&(name, _)| name)
}
