#include "functions/xml/library.h"

#include <libxml/parser.h>

#include <mutex>

namespace sluice::xml {

namespace {

void ignore_message(void* /*context*/, const char* /*format*/, ...) {}

}  // namespace

void initialise() {
  static std::once_flag once;
  std::call_once(once, [] {
    xmlInitParser();
    xmlSetExternalEntityLoader([](const char*, const char*, xmlParserCtxtPtr) -> xmlParserInputPtr { return nullptr; });
  });
  // Each thread has its own handler, which would otherwise write to the standard error.
  xmlSetGenericErrorFunc(nullptr, ignore_message);
}

}  // namespace sluice::xml
