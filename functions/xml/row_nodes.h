#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "functions/xml/document.h"
#include "functions/xml/paths.h"

namespace sluice::xml {

// The text of one document.
struct Input {
  std::function<std::string_view()> next_block;  // empty at the end
  const char* encoding;                          // null when the document names its own
};

// Holds all of an input, for a Document.
class WholeText {
 public:
  explicit WholeText(const Input& input);
  std::string_view text() const { return text_; }

 private:
  MemoryCharge charge_;
  std::string text_;
};

// Looks for an element that a path names, but for its namespace.
class NamespaceWatch {
 public:
  NamespaceWatch(std::string_view path, const XPath& paths);

  void see(const xmlNode& element);
  const std::optional<SqlError>& mismatch() const { return mismatch_; }

 private:
  struct Name {
    std::string local;
    std::string uri;
  };

  std::vector<Name> names_;
  std::optional<SqlError> mismatch_;
};

// The nodes that a row path selects in one document, in order.
class RowNodes {
 public:
  virtual ~RowNodes() = default;

  virtual xmlNode* next() = 0;                 // null at the end; valid until the next call
  virtual std::size_t bytes_held() const = 0;  // about as many as can be reached from the node
};

// `watch` sees the elements, at least of a document without rows. It must outlive the result, as must `paths`.
std::unique_ptr<RowNodes> select_in_tree(const Input& input, const XPath& paths, const Expression& row_path,
                                         NamespaceWatch& watch);
// Holds only the current row and the elements around it.
std::unique_ptr<RowNodes> select_in_stream(Input input, const XPath& paths, const std::vector<NameTest>& steps,
                                           NamespaceWatch& watch);

}  // namespace sluice::xml
