#pragma once

#include <string>
#include <string_view>

#include "catalog/table.h"

namespace sluice {

// What the binder asks of EvalContext::session for a call of sys.native.
class NativeDescriber {
 public:
  virtual ~NativeDescriber() = default;

  // A table (see catalog/native_query.h) with the columns that the source gives for `sql`. Throws when there is no such
  // source, when the text is not one query, and for whatever the source finds wrong with it.
  virtual Table describe_native(std::string_view source, const std::string& sql) = 0;
};

}  // namespace sluice
