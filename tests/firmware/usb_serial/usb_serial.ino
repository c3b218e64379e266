// Prints without waiting for the port, then sends back what it gets. The EEPROM can make it slow to answer the host,
// add a keyboard-like interface, or restart.
#include <EEPROM.h>
#include <PluggableUSB.h>
#include <avr/wdt.h>

struct Reporter : PluggableUSBModule {
  uint8_t type = EP_TYPE_INTERRUPT_IN;

  Reporter() : PluggableUSBModule(1, 1, &type) { PluggableUSB().plug(this); }
  bool setup(USBSetup &) override { return false; }
  int getDescriptor(USBSetup &) override { return 0; }

  int getInterface(uint8_t *count) override {
    struct {
      InterfaceDescriptor interface;
      EndpointDescriptor in;
    } descriptors = {D_INTERFACE(pluggedInterface, 1, 3, 0, 0),
                     D_ENDPOINT(USB_ENDPOINT_IN(pluggedEndpoint), USB_ENDPOINT_TYPE_INTERRUPT, USB_EP_SIZE, 1)};
    ++*count;
    return USB_SendControl(0, &descriptors, sizeof descriptors);
  }

  int report() { return USB_Send(pluggedEndpoint | TRANSFER_RELEASE, "keys", 4); }
} static reporter;

void setup() {
  switch (EEPROM.read(0)) {
    case 's':
      // Attaches again, and ignores the host for longer than its first try lasts.
      cli();
      UDCON |= _BV(DETACH);
      UDCON &= ~_BV(DETACH);
      for (uint8_t millis = 0; millis < 70; millis++) delayMicroseconds(1000);
      sei();
      delay(20);
      break;
    case 'k':
      for (uint8_t reports = 0; reports < 5; reports++) Serial.print(reporter.report());
      break;
    case 'r':
      wdt_enable(WDTO_15MS);
  }
  Serial.print("ready ");
}

void loop() {
  if (Serial.available()) Serial.write(Serial.read());
}
