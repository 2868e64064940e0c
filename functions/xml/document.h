#pragma once

#include <libxml/xpath.h>

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/error.h"
#include "core/memory.h"

namespace sluice::xml {

template <auto Free>
struct Deleter {
  template <class T>
  void operator()(T* pointer) const {
    Free(pointer);
  }
};

enum class Form : bool { Document, Content };

// What keeps `text` from being well-formed XML, if anything does.
std::optional<SqlError> find_fault(std::string_view text, Form form);

// What an XPath expression gave: nodes, or one string, number or boolean.
class Selection {
 public:
  explicit Selection(xmlXPathObject* object) : object_(object) {}

  bool is_nodes() const { return object_->type == XPATH_NODESET; }
  std::span<xmlNode* const> nodes() const;
  std::optional<bool> boolean() const;
  std::optional<double> number() const;
  std::string text() const;  // as XPath's string()

 private:
  std::unique_ptr<xmlXPathObject, Deleter<xmlXPathFreeObject>> object_;
};

using Expression = std::unique_ptr<xmlXPathCompExpr, Deleter<xmlXPathFreeCompExpr>>;

class Document {
 public:
  explicit Document(std::string_view text);  // throws 2200M

  void add_namespace(std::string_view prefix, std::string_view uri);
  Expression compile(std::string_view path, SqlState if_invalid) const;
  Selection select(const Expression& expression, xmlNode* from = nullptr) const;

 private:
  MemoryCharge charge_;
  std::unique_ptr<xmlDoc, Deleter<xmlFreeDoc>> tree_;
  std::unique_ptr<xmlXPathContext, Deleter<xmlXPathFreeContext>> context_;
};

std::string escaped(std::string_view text);
// With the namespaces that it inherits. A text or an attribute is its escaped value.
std::string serialise(xmlNode* node);

}  // namespace sluice::xml
