#pragma once

#include <libxml/xpath.h>

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/array.h"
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

void require_path(std::string_view path);  // throws 22000 for an empty one

// Compiles and evaluates XPath expressions, with the prefixes that they may use.
class XPath {
 public:
  XPath();

  void add_namespaces(const ArrayView& names);  // prefixes and URIs in turn
  std::optional<std::string_view> namespace_of(const std::string& prefix) const;
  Expression compile(std::string_view path, SqlState if_invalid) const;
  // `bytes` is the size of the text that the expression can reach.
  Selection select(const Expression& expression, xmlNode* from, std::size_t bytes) const;

 private:
  std::unique_ptr<xmlXPathContext, Deleter<xmlXPathFreeContext>> context_;
};

class Document {
 public:
  // Throws 2200M. With no `encoding`, the text names its own.
  explicit Document(std::string_view text, const char* encoding = "UTF-8");

  xmlNode* root() const { return reinterpret_cast<xmlNode*>(tree_.get()); }  // above the outermost element
  std::string text() const;                                                  // in UTF-8

 private:
  MemoryCharge charge_;
  std::unique_ptr<xmlDoc, Deleter<xmlFreeDoc>> tree_;
};

int parser_options(const char* encoding);
// The library allocates outside any account, so a tree is charged by its text and its count of tags.
std::size_t tree_bytes(std::string_view text);
std::string describe(const xmlError& error);
SqlError not_a_document(std::string detail);

std::string escaped(std::string_view text);
// With the namespaces that it inherits. A text or an attribute is its escaped value.
std::string serialise(xmlNode* node);

}  // namespace sluice::xml
