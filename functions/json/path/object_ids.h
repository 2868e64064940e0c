#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "core/json/jsonb.h"

namespace sluice::jsonpath {

// The ids that .keyvalue() gives objects. PostgreSQL makes one of the number of the document that holds the object,
// and the object's place in that document as it stores it.
class ObjectIds {
 public:
  ObjectIds(Jsonb document, std::optional<Jsonb> variables);

  void add_document(Jsonb document) { documents_.emplace(document.bytes().data(), Numbered{document, next_number_++}); }
  std::int64_t id_of(Jsonb object);  // which lies within one of the documents

 private:
  struct Numbered {
    Jsonb document;
    std::int64_t number;
  };

  std::int64_t place(Jsonb value, std::int64_t position);

  std::map<const char*, Numbered> documents_;  // by where they start
  std::map<const char*, std::int64_t> ids_;    // by where objects end
  std::int64_t next_number_ = 0;
};

}  // namespace sluice::jsonpath
