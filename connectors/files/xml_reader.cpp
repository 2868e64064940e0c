// A row is an element. Its attributes and the leaves below it are the columns, named by their path: address_city.

#include <libxml/xmlreader.h>

#include <exception>

#include "connectors/files/record_reader.h"
#include "core/json/json_text.h"
#include "core/scalar_text.h"
#include "functions/xml/library.h"

namespace sluice::files {
namespace {

using xml::text_of;

class XmlReader final : public RecordReader {
 public:
  XmlReader(const DataFile& file, const Options& options, Cancellation& cancellation)
      : RecordReader(file, options, cancellation), reader_(nullptr, xmlFreeTextReader) {
    xml::initialise();
    const char* encoding = options.encoding.empty() ? nullptr : options.encoding.c_str();
    reader_.reset(xmlReaderForIO(read_block, nullptr, this, nullptr, encoding, XML_PARSE_NONET | XML_PARSE_BIG_LINES));
    if (interruption_) std::rethrow_exception(interruption_);
    if (!reader_) throw std::bad_alloc();
    xmlTextReaderSetStructuredErrorHandler(reader_.get(), note_error, this);
  }

  // An XML file is one page, so there is nowhere to skip to or stop at.
  void skip_to(std::uint64_t /*offset*/) override {}

  bool next(std::uint64_t /*end*/) override {
    if (input_.exhausted() && input_.offset() == 0) return false;
    do {
      if (!advance()) return false;
    } while (!at_row());
    line_ = xmlGetLineNo(xmlTextReaderCurrentNode(reader_.get()));
    clear_cells();
    repeated_.clear();
    row_start_ = input_.offset();
    read_element("");
    for (auto& [name, array] : repeated_) cell_named(name) = {array += ']', Cell::Kind::Json};
    return true;
  }

 private:
  static int read_block(void* context, char* place, int room) noexcept {
    auto& self = *static_cast<XmlReader*>(context);
    try {
      if (self.input_.window().empty()) self.input_.extend();
    } catch (...) {
      self.interruption_ = std::current_exception();
      return -1;
    }
    const std::size_t bytes = self.input_.window().copy(place, room);
    self.input_.consume(bytes);
    return static_cast<int>(bytes);
  }

  static void note_error(void* context, xmlErrorPtr problem) noexcept {
    auto& self = *static_cast<XmlReader*>(context);
    if (problem->level < XML_ERR_ERROR || self.interruption_) return;
    self.interruption_ = std::make_exception_ptr(
        self.input_.error(problem->line, trim_spaces(problem->message), SqlState::InvalidXmlDocument));
  }

  bool advance() {
    const int status = xmlTextReaderRead(reader_.get());
    if (interruption_) std::rethrow_exception(interruption_);
    if (status < 0) throw error("invalid XML", SqlState::InvalidXmlDocument);
    return status == 1;
  }

  int node_type() const { return xmlTextReaderNodeType(reader_.get()); }
  std::string_view name() const { return text_of(xmlTextReaderConstLocalName(reader_.get())); }
  std::string_view value() const { return text_of(xmlTextReaderConstValue(reader_.get())); }
  std::string path_below(const std::string& path) const {
    return (path.empty() ? "" : path + '_') + std::string(name());
  }

  bool at_row() {
    if (node_type() != XML_READER_TYPE_ELEMENT) return false;
    if (!options_.row.empty()) return name() == options_.row;
    if (xmlTextReaderDepth(reader_.get()) != 1) return false;
    if (row_name_.empty()) row_name_ = name();
    if (name() == row_name_) return true;
    line_ = xmlGetLineNo(xmlTextReaderCurrentNode(reader_.get()));
    throw error(fmt::format("both <{0}> and <{1}> could be the rows; say row={0} or row={1}", row_name_, name()));
  }

  // A name that comes again in one row makes a JSON array.
  void add(const std::string& column, std::string_view text) {
    Cell& cell = cell_named(column);
    if (cell.text.data() == nullptr) {
      cell = untyped(text.empty() ? "" : scratch_.store(text));
      return;
    }
    std::string& array = repeated_[column];
    if (array.empty()) append_json_string(cell.text, array += '[');
    append_json_string(text, array += ',');
  }

  // The library bounds the depth, at 256.
  void read_element(const std::string& path) {
    const std::string column = path.empty() ? std::string(name()) : path;
    bool is_leaf = true;
    const bool has_content = xmlTextReaderIsEmptyElement(reader_.get()) == 0;
    while (xmlTextReaderMoveToNextAttribute(reader_.get()) == 1) {
      if (xmlTextReaderIsNamespaceDecl(reader_.get()) == 1) continue;
      add(path_below(path), value());
      is_leaf = false;
    }
    std::string text;
    while (has_content && advance() && node_type() != XML_READER_TYPE_END_ELEMENT) {
      if (input_.offset() - row_start_ > Input::kMaxRecordBytes) {
        throw error("a row is too long; name the element of the rows with row=", SqlState::ProgramLimitExceeded);
      }
      if (node_type() == XML_READER_TYPE_ELEMENT) {
        read_element(path_below(path));
        is_leaf = false;
      } else if (node_type() == XML_READER_TYPE_ENTITY_REFERENCE) {
        throw error(fmt::format("the entity &{}; is not expanded", name()), SqlState::FeatureNotSupported);
      } else if (node_type() != XML_READER_TYPE_COMMENT && node_type() != XML_READER_TYPE_PROCESSING_INSTRUCTION) {
        text += value();
      }
    }
    if ((is_leaf && !path.empty()) || !trim_spaces(text).empty()) add(column, text);
  }

  std::exception_ptr interruption_;
  std::unique_ptr<xmlTextReader, void (*)(xmlTextReaderPtr)> reader_;
  std::string row_name_;
  std::uint64_t row_start_ = 0;
  std::map<std::string, std::string> repeated_;
};

}  // namespace

std::unique_ptr<RecordReader> open_xml(const DataFile& file, const Options& options, Cancellation& cancellation) {
  return std::make_unique<XmlReader>(file, options, cancellation);
}

}  // namespace sluice::files
