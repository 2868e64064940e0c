#include "functions/xml/row_nodes.h"

#include <libxml/xmlreader.h>

#include <algorithm>
#include <exception>
#include <new>
#include <utility>

#include "core/text/strings.h"
#include "functions/xml/library.h"

namespace sluice::xml {
namespace {

std::string_view namespace_of(const xmlNode& element) { return element.ns == nullptr ? "" : text_of(element.ns->href); }

std::string namespace_in_words(std::string_view uri) {
  return uri.empty() ? "no namespace" : "the namespace " + quoted(uri);
}

class TreeRows final : public RowNodes {
 public:
  TreeRows(std::string_view text, const char* encoding, const XPath& paths, const Expression& row_path,
           NamespaceWatch& watch)
      : bytes_(text.size()), document_(text, encoding), found_(paths.select(row_path, document_.root(), bytes_)) {
    if (found_.nodes().empty()) show_children(document_.root(), watch);
  }

  xmlNode* next() override { return given_ < found_.nodes().size() ? found_.nodes()[given_++] : nullptr; }
  std::size_t bytes_held() const override { return bytes_; }

 private:
  // The library bounds the depth, at 256.
  static void show_children(xmlNode* parent, NamespaceWatch& watch) {
    for (xmlNode* child = xmlFirstElementChild(parent); child != nullptr; child = xmlNextElementSibling(child)) {
      watch.see(*child);
      show_children(child, watch);
    }
  }

  std::size_t bytes_;
  Document document_;
  Selection found_;
  std::size_t given_ = 0;
};

class StreamedRows final : public RowNodes {
 public:
  StreamedRows(Input input, const XPath& paths, const std::vector<NameTest>& steps, NamespaceWatch& watch)
      : input_(std::move(input)), watch_(watch) {
    for (const NameTest& step : steps) {
      const std::optional<std::string_view> uri = step.prefix.empty() ? "" : paths.namespace_of(step.prefix);
      if (!uri) throw SqlError(SqlState::InternalError, "undefined namespace prefix {}", quoted(step.prefix));
      steps_.push_back({step, std::string(*uri)});
    }
    reader_.reset(xmlReaderForIO(read, nullptr, this, nullptr, input_.encoding, parser_options(input_.encoding)));
    if (interruption_) std::rethrow_exception(interruption_);
    if (!reader_) throw std::bad_alloc();
    xmlTextReaderSetStructuredErrorHandler(reader_.get(), note_error, this);
  }

  xmlNode* next() override {
    while (checked(xmlTextReaderRead(reader_.get())) == 1) {
      const int depth = xmlTextReaderDepth(reader_.get());
      if (row_depth_ && depth < *row_depth_) row_depth_.reset();
      if (!row_depth_) held_ = 0;
      if (xmlTextReaderNodeType(reader_.get()) != XML_READER_TYPE_ELEMENT) continue;
      if (row_depth_ == depth) {
        row_depth_.reset();
        held_ = 0;
      }
      if (!enter(*xmlTextReaderCurrentNode(reader_.get()), depth)) continue;
      row_depth_ = row_depth_.value_or(depth);
      xmlNode* row = xmlTextReaderExpand(reader_.get());
      checked(row == nullptr ? -1 : 1);
      return row;
    }
    return nullptr;
  }

  std::size_t bytes_held() const override { return held_; }

 private:
  struct Step {
    NameTest test;
    std::string uri;

    bool accepts(const xmlNode& element) const {
      if (test.name == "*") return test.prefix.empty() || uri == namespace_of(element);
      return test.name == text_of(element.name) && uri == namespace_of(element);
    }
  };

  // Whether the element is a row. Bit n of an element's progress says that the path up to it matches n steps.
  bool enter(const xmlNode& element, int depth) {
    progress_.resize(depth + 1);
    const std::uint64_t above = progress_.back();
    std::uint64_t here = 0;
    for (std::size_t done = 0; done < steps_.size(); ++done) {
      const std::uint64_t bit = std::uint64_t{1} << done;
      if ((above & bit) == 0) continue;
      if (steps_[done].test.at_any_depth) here |= bit;
      if (steps_[done].accepts(element)) here |= bit << 1U;
    }
    progress_.push_back(here);
    if (above != 0 && !row_depth_) watch_.see(element);
    return (here >> steps_.size()) != 0;
  }

  int checked(int status) const {
    if (interruption_) std::rethrow_exception(interruption_);
    if (status < 0) throw not_a_document("");
    return status;
  }

  static int read(void* context, char* place, int room) noexcept {
    auto& self = *static_cast<StreamedRows*>(context);
    try {
      if (self.block_.empty()) self.block_ = self.input_.next_block();
      const std::size_t bytes = self.block_.copy(place, room);
      self.block_.remove_prefix(bytes);
      self.charge_.set(self.held_ += tree_bytes({place, bytes}));
      return static_cast<int>(bytes);
    } catch (...) {
      self.interruption_ = std::current_exception();
      return -1;
    }
  }

  static void note_error(void* context, xmlErrorPtr problem) noexcept {
    auto& self = *static_cast<StreamedRows*>(context);
    if (problem->level < XML_ERR_ERROR || self.interruption_) return;
    self.interruption_ = std::make_exception_ptr(not_a_document(describe(*problem)));
  }

  Input input_;
  NamespaceWatch& watch_;
  std::vector<Step> steps_;
  std::vector<std::uint64_t> progress_ = {1};  // of the document, and of each open element
  std::optional<int> row_depth_;               // of the outermost row that is held
  std::string_view block_;
  std::size_t held_ = 0;
  MemoryCharge charge_;
  std::exception_ptr interruption_;
  std::unique_ptr<xmlTextReader, Deleter<xmlFreeTextReader>> reader_;
};

}  // namespace

WholeText::WholeText(const Input& input) {
  for (std::string_view block = input.next_block(); !block.empty(); block = input.next_block()) {
    check_value_size(text_.size() + block.size());
    charge_.set(2 * (text_.size() + block.size()));
    text_ += block;
  }
}

NamespaceWatch::NamespaceWatch(std::string_view path, const XPath& paths) {
  for (NameTest& test : element_names(path)) {
    names_.push_back({std::move(test.name), std::string(paths.namespace_of(test.prefix).value_or(""))});
  }
}

void NamespaceWatch::see(const xmlNode& element) {
  if (mismatch_) return;
  const std::string_view uri = namespace_of(element);
  const auto is_namesake = [&](const Name& name) { return name.local == text_of(element.name); };
  const auto namesake = std::find_if(names_.begin(), names_.end(), is_namesake);
  if (namesake == names_.end() ||
      std::any_of(namesake, names_.end(), [&](const Name& name) { return is_namesake(name) && name.uri == uri; })) {
    return;
  }
  mismatch_ = SqlError(SqlState::Success,
                       "XMLTABLE found no rows: the element {} is in {}, and the row path looks for it in {}",
                       quoted(namesake->local), namespace_in_words(uri), namespace_in_words(namesake->uri));
  mismatch_->with_hint(uri.empty() ? "Leave out the prefix."
                                   : "Give the namespace a prefix with XMLNAMESPACES, and use it in the paths.");
}

std::unique_ptr<RowNodes> select_in_tree(const Input& input, const XPath& paths, const Expression& row_path,
                                         NamespaceWatch& watch) {
  return std::make_unique<TreeRows>(WholeText(input).text(), input.encoding, paths, row_path, watch);
}

std::unique_ptr<RowNodes> select_in_stream(Input input, const XPath& paths, const std::vector<NameTest>& steps,
                                           NamespaceWatch& watch) {
  return std::make_unique<StreamedRows>(std::move(input), paths, steps, watch);
}

}  // namespace sluice::xml
