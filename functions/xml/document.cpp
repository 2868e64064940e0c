#include "functions/xml/document.h"

#include <absl/strings/str_replace.h>
#include <libxml/parser.h>
#include <libxml/xpathInternals.h>

#include <algorithm>
#include <new>
#include <utility>

#include "core/scalar_text.h"
#include "core/text/xml_declaration.h"
#include "functions/xml/library.h"

namespace sluice::xml {
namespace {

using Tree = std::unique_ptr<xmlDoc, Deleter<xmlFreeDoc>>;

const xmlChar* library_text(const std::string& text) { return reinterpret_cast<const xmlChar*>(text.c_str()); }

template <class T>
T* allocated(T* pointer) {
  if (pointer == nullptr) throw std::bad_alloc();
  return pointer;
}

std::string take_text(xmlChar* text) {
  const std::unique_ptr<xmlChar, xmlFreeFunc> owner(allocated(text), xmlFree);
  return std::string(text_of(text));
}

using Parser = std::unique_ptr<xmlParserCtxt, Deleter<xmlFreeParserCtxt>>;

Parser new_parser() {
  initialise();
  return Parser(allocated(xmlNewParserCtxt()));
}

// Null when it is not well formed.
Tree parse(const Parser& parser, std::string_view text, const char* encoding) {
  return Tree(xmlCtxtReadMemory(parser.get(), text.data(), static_cast<int>(text.size()), nullptr, encoding,
                                parser_options(encoding) | XML_PARSE_NOERROR | XML_PARSE_NOWARNING));
}

bool has_doctype(std::string_view text) { return text.find("<!DOCTYPE") != std::string_view::npos; }

Parser new_parser_without_tree() {
  Parser parser = new_parser();
  xmlSAXHandler& events = *parser->sax;
  events.startElementNs = nullptr;
  events.endElementNs = nullptr;
  events.startElement = nullptr;
  events.endElement = nullptr;
  events.characters = events.ignorableWhitespace = events.cdataBlock = nullptr;
  events.comment = nullptr;
  events.processingInstruction = nullptr;
  return parser;
}

std::optional<std::string> fault_found_by(const Parser& parser, std::string_view text) {
  if (parse(parser, text, "UTF-8")) return std::nullopt;
  return describe(parser->lastError);
}

std::optional<std::string> fault_of_document(std::string_view text) {
  // Only entities need a tree, which keeps the library from expanding them again and again.
  if (has_doctype(text)) {
    MemoryCharge charge;
    charge.set(tree_bytes(text));
    return fault_found_by(new_parser(), text);
  }
  // Making a parser costs more than a short text does. But one keeps the names that it has seen, so it is renewed.
  constexpr std::size_t kBytesPerParser = std::size_t{64} << 10U;
  thread_local Parser parser;
  thread_local std::size_t bytes_parsed = 0;
  if (!parser) parser = new_parser_without_tree();
  std::optional<std::string> fault = fault_found_by(parser, text);
  bytes_parsed += text.size();
  if (fault || bytes_parsed > kBytesPerParser) {
    parser.reset();
    bytes_parsed = 0;
  }
  return fault;
}

}  // namespace

int parser_options(const char* encoding) { return XML_PARSE_NONET | (encoding != nullptr ? XML_PARSE_IGNORE_ENC : 0); }

std::size_t tree_bytes(std::string_view text) {
  return 2 * text.size() + sizeof(xmlNode) * static_cast<std::size_t>(std::count(text.begin(), text.end(), '<'));
}

std::string describe(const xmlError& error) {
  return error.message == nullptr ? "" : fmt::format("line {}: {}", error.line, trim_spaces(error.message));
}

SqlError not_a_document(std::string detail) {
  return SqlError(SqlState::InvalidXmlDocument, "could not parse XML document").with_detail(std::move(detail));
}

std::optional<SqlError> find_fault(std::string_view text, Form form) {
  if (form == Form::Document) {
    const std::optional<std::string> fault = fault_of_document(text);
    if (!fault) return std::nullopt;
    return SqlError(SqlState::InvalidXmlDocument, "invalid XML document").with_detail(*fault);
  }
  const XmlParts parts = split_xml_declaration(text);
  const auto fault = fault_of_document(fmt::format("{}<content>{}</content>", parts.declaration, parts.rest));
  if (!fault || (has_doctype(text) && !fault_of_document(text))) return std::nullopt;
  return SqlError(SqlState::InvalidXmlContent, "invalid XML content").with_detail(*fault);
}

std::span<xmlNode* const> Selection::nodes() const {
  if (!is_nodes() || object_->nodesetval == nullptr) return {};
  return {object_->nodesetval->nodeTab, static_cast<std::size_t>(object_->nodesetval->nodeNr)};
}

std::optional<bool> Selection::boolean() const {
  return object_->type == XPATH_BOOLEAN ? std::optional(object_->boolval != 0) : std::nullopt;
}

std::optional<double> Selection::number() const {
  return object_->type == XPATH_NUMBER ? std::optional(object_->floatval) : std::nullopt;
}

std::string Selection::text() const { return take_text(xmlXPathCastToString(object_.get())); }

Document::Document(std::string_view text, const char* encoding) {
  charge_.set(tree_bytes(text));
  const Parser parser = new_parser();
  tree_ = parse(parser, text, encoding);
  if (!tree_ || parser->nsWellFormed == 0) throw not_a_document(describe(parser->lastError));
}

std::string Document::text() const {
  xmlChar* text = nullptr;
  int bytes = 0;
  xmlDocDumpMemoryEnc(tree_.get(), &text, &bytes, "UTF-8");
  return take_text(text);
}

void require_path(std::string_view path) {
  if (path.empty()) throw SqlError(SqlState::DataException, "empty XPath expression");
}

XPath::XPath() {
  initialise();
  context_.reset(allocated(xmlXPathNewContext(nullptr)));
}

std::optional<std::string_view> XPath::namespace_of(const std::string& prefix) const {
  const xmlChar* uri = xmlXPathNsLookup(context_.get(), library_text(prefix));
  return uri == nullptr ? std::nullopt : std::optional(text_of(uri));
}

void XPath::add_namespaces(const ArrayView& names) {
  Arena scratch;
  const auto name_at = [&](std::size_t index) {
    if (const Element name = names.at(index, scratch)) return std::string(name->as<std::string_view>());
    throw SqlError(SqlState::NullValueNotAllowed, "neither namespace name nor URI may be null");
  };
  for (std::size_t i = 0; i < names.size(); i += 2) {
    const std::string prefix = name_at(i);
    const std::string uri = name_at(i + 1);
    if (xmlXPathRegisterNs(context_.get(), library_text(prefix), library_text(uri)) == 0) continue;
    throw SqlError(SqlState::InternalError, "could not register XML namespace with name {} and URI {}", quoted(prefix),
                   quoted(uri));
  }
}

Expression XPath::compile(std::string_view path, SqlState if_invalid) const {
  require_path(path);
  Expression expression(xmlXPathCtxtCompile(context_.get(), library_text(std::string(path))));
  if (!expression) throw SqlError(if_invalid, "invalid XPath expression");
  return expression;
}

Selection XPath::select(const Expression& expression, xmlNode* from, std::size_t bytes) const {
  context_->doc = from->doc;
  context_->node = from;
  // The library cannot be interrupted, so its work on one expression is bounded instead.
  constexpr std::size_t kLeastSteps = 100'000'000;
  constexpr std::size_t kStepsPerByte = 100;
  context_->opLimit = kLeastSteps + kStepsPerByte * bytes;
  context_->opCount = 0;
  if (xmlXPathObject* object = xmlXPathCompiledEval(expression.get(), context_.get())) return Selection(object);
  if (context_->opCount >= context_->opLimit)
    throw SqlError(SqlState::ProgramLimitExceeded, "the XPath expression takes too many steps");
  throw SqlError(SqlState::InternalError, "could not create XPath object")
      .with_hint("The expression may name an unknown function or namespace prefix.");
}

std::string escaped(std::string_view text) {
  return absl::StrReplaceAll(std::string(text), {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\r", "&#x0d;"}});
}

std::string serialise(xmlNode* node) {
  if (node->type == XML_ATTRIBUTE_NODE || node->type == XML_TEXT_NODE)
    return escaped(take_text(xmlXPathCastNodeToString(node)));
  const auto free_copy = [](xmlNode* copy) {
    copy->type == XML_DOCUMENT_NODE ? xmlFreeDoc(reinterpret_cast<xmlDoc*>(copy)) : xmlFreeNode(copy);
  };
  const std::unique_ptr<xmlNode, decltype(free_copy)> copy(allocated(xmlCopyNode(node, 1)), free_copy);
  const std::unique_ptr<xmlBuffer, Deleter<xmlBufferFree>> buffer(allocated(xmlBufferCreate()));
  if (xmlNodeDump(buffer.get(), nullptr, copy.get(), 0, 0) < 0) throw std::bad_alloc();
  return std::string(text_of(xmlBufferContent(buffer.get())));
}

}  // namespace sluice::xml
