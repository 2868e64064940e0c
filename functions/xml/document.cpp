#include "functions/xml/document.h"

#include <absl/strings/str_replace.h>
#include <libxml/parser.h>
#include <libxml/xpathInternals.h>

#include <algorithm>
#include <new>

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

// The library allocates outside any account, so a tree is charged by its count of tags.
std::size_t tree_bytes(std::string_view text) {
  return 2 * text.size() + sizeof(xmlNode) * static_cast<std::size_t>(std::count(text.begin(), text.end(), '<'));
}

// Null, and a `fault`, when it is not well formed. Whatever its declaration says, the text is UTF-8.
Tree parse(std::string_view text, std::string& fault) {
  initialise();
  const std::unique_ptr<xmlParserCtxt, Deleter<xmlFreeParserCtxt>> parser(allocated(xmlNewParserCtxt()));
  Tree tree(xmlCtxtReadMemory(parser.get(), text.data(), static_cast<int>(text.size()), nullptr, "UTF-8",
                              XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING | XML_PARSE_IGNORE_ENC));
  const xmlError& error = parser->lastError;
  if (error.message != nullptr) fault = fmt::format("line {}: {}", error.line, trim_spaces(error.message));
  return tree;
}

}  // namespace

std::optional<SqlError> find_fault(std::string_view text, Form form) {
  MemoryCharge charge;
  charge.set(tree_bytes(text));
  std::string fault;
  if (parse(text, fault)) return std::nullopt;
  if (form == Form::Document) return SqlError(SqlState::InvalidXmlDocument, "invalid XML document").with_detail(fault);
  if (parse(fmt::format("<content>{}</content>", split_xml_declaration(text).rest), fault)) return std::nullopt;
  return SqlError(SqlState::InvalidXmlContent, "invalid XML content").with_detail(fault);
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

Document::Document(std::string_view text) {
  charge_.set(tree_bytes(text));
  std::string fault;
  tree_ = parse(text, fault);
  if (!tree_) throw SqlError(SqlState::InvalidXmlDocument, "could not parse XML document").with_detail(fault);
  context_.reset(allocated(xmlXPathNewContext(tree_.get())));
  // The library cannot be interrupted, so its work on one expression is bounded instead.
  constexpr std::size_t kLeastSteps = 100'000'000;
  constexpr std::size_t kStepsPerByte = 100;
  context_->opLimit = kLeastSteps + kStepsPerByte * text.size();
}

void Document::add_namespace(std::string_view prefix, std::string_view uri) {
  if (xmlXPathRegisterNs(context_.get(), library_text(std::string(prefix)), library_text(std::string(uri))) == 0)
    return;
  throw SqlError(SqlState::InternalError, "could not register XML namespace with name {} and URI {}", quoted(prefix),
                 quoted(uri));
}

Expression Document::compile(std::string_view path, SqlState if_invalid) const {
  if (path.empty()) throw SqlError(SqlState::DataException, "empty XPath expression");
  Expression expression(xmlXPathCtxtCompile(context_.get(), library_text(std::string(path))));
  if (!expression) throw SqlError(if_invalid, "invalid XPath expression");
  return expression;
}

Selection Document::select(const Expression& expression, xmlNode* from) const {
  context_->node = from != nullptr ? from : reinterpret_cast<xmlNode*>(tree_.get());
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
