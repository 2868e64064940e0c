#include <algorithm>
#include <utility>

#include "core/cancellation.h"
#include "core/codec.h"
#include "functions/kernel/row_kernel.h"
#include "functions/system/catalog_info.h"
#include "functions/system/session_info.h"
#include "functions/xml/document_files.h"
#include "functions/xml/families.h"
#include "functions/xml/row_nodes.h"

namespace sluice {
namespace {

using namespace types;
using std::string_view;

std::unique_ptr<DocumentFiles> open_files(std::int64_t table, const EvalContext& context) {
  if (context.cancellation == nullptr) throw unsupported("reading a file outside a statement");
  return session_of(context).catalog().open_documents(static_cast<Oid>(table), *context.cancellation);
}

xml::Input input_from(DocumentFiles& files) {
  return {[&files] { return files.next_block(); }, files.encoding().empty() ? nullptr : files.encoding().c_str()};
}

xml::Input input_from(string_view text, const Cancellation* cancellation) {
  constexpr std::size_t kBlockBytes = std::size_t{256} << 10U;
  const auto next_block = [text, cancellation]() mutable {
    check_cancelled(cancellation);
    const string_view block = text.substr(0, kBlockBytes);
    text.remove_prefix(block.size());
    return block;
  };
  return {next_block, "UTF-8"};
}

// Says which file it is that is not XML.
template <class Read>
auto naming_the_file(const DocumentFiles* files, Read read) {
  try {
    return read();
  } catch (SqlError& error) {
    if (files != nullptr && error.state() == SqlState::InvalidXmlDocument) {
      error.with_detail(fmt::format("file {}, {}", quoted(files->name()), error.detail()));
    }
    throw;
  }
}

std::string xml_file(Scope& scope, std::int64_t table) {
  const std::unique_ptr<DocumentFiles> files = open_files(table, scope.context);
  if (files->count() != 1) {
    throw SqlError(SqlState::CardinalityViolation, "a table of {} files is not one document", files->count())
        .with_hint("XMLTABLE takes them one after another.");
  }
  files->next_file();
  const xml::Input input = input_from(*files);
  return naming_the_file(files.get(),
                         [&] { return xml::Document(xml::WholeText(input).text(), input.encoding).text(); });
}

Element column_value(const xml::Selection& found, Type type, const EvalContext& context, Arena& arena) {
  if (found.is_nodes() && found.nodes().empty()) return std::nullopt;
  TextBuffer text;
  if (type.is(TypeId::Xml)) {
    if (!found.is_nodes()) text += xml::escaped(found.text());
    for (xmlNode* node : found.nodes()) {
      text += xml::serialise(node);
      text.check_size();
    }
  } else if (found.nodes().size() > 1) {
    throw SqlError(SqlState::CardinalityViolation, "more than one value returned by column XPath expression");
  } else if (found.boolean() && info_of(type.id).category == 'N') {
    text.assign(1, found.boolean() == true ? '1' : '0');
  } else {
    text += found.text();
  }
  return codec_for(type).read_text(text, type, context, arena);
}

// The arguments of XMLTABLE. For each field of the result there follow its path, its default, and whether it is
// NOT NULL. That last is itself NULL for a column FOR ORDINALITY.
enum Argument : std::uint8_t {
  ObstacleToStreaming,  // in words, or NULL
  DocumentOrTable,      // xml, or the regclass of a table of files
  Namespaces,
  RowPath,
  FirstColumn,
};

class XmlTable final : public SetState {
 public:
  XmlTable(const Row& row, Type record) : record_(record) {
    paths_.add_namespaces(row.array(Namespaces));
    row_path_ = compile(row, RowPath, SqlState::SyntaxError);
    if (row.is_null(ObstacleToStreaming)) steps_ = xml::simple_steps(row.text(RowPath));
    for (std::size_t i = 0; i < fields_of(record).size(); ++i) {
      columns_.push_back(row.is_null(path_of(i) + 2) ? nullptr : compile(row, path_of(i), SqlState::DataException));
    }
    watch_.emplace(row.text(RowPath), paths_);
    if (row.type(DocumentOrTable) == RegClass) {
      files_ = open_files(row.integer(DocumentOrTable), row.call.context);
    } else {
      start(input_from(row.text(DocumentOrTable), row.call.context.cancellation));
    }
  }

  // Returns whether there may be more.
  bool append_batch(const Row& row, VectorBuilder& out) {
    constexpr std::size_t kBatchBytes = std::size_t{4} << 20U;
    std::vector<Element> values(columns_.size());
    const std::size_t bytes_before = out.arena().size();
    for (std::size_t count = 0; count < kBatchRows && out.arena().size() - bytes_before < kBatchBytes; ++count) {
      check_cancelled(row.call.context.cancellation);
      xmlNode* node = naming_the_file(files_.get(), [&] { return next_node(); });
      if (node == nullptr) {
        if (ordinal_ == 0 && watch_->mismatch()) session_of(row.call.context).notice(*watch_->mismatch());
        return false;
      }
      ++ordinal_;
      Arena scratch;
      for (std::size_t i = 0; i < values.size(); ++i) {
        values[i] = columns_[i] ? value_of(row, i, node, scratch) : Datum::of(ordinal_);
      }
      out.append_stored(Datum::of(make_record(out.arena(), record_, values)));
    }
    return true;
  }

 private:
  static std::size_t path_of(std::size_t column) { return FirstColumn + 3 * column; }

  xml::Expression compile(const Row& row, std::size_t argument, SqlState if_invalid) const {
    if (row.is_null(argument)) throw SqlError(SqlState::NullValueNotAllowed, "filter expression must not be null");
    return paths_.compile(row.text(argument), if_invalid);
  }

  void start(const xml::Input& input) {
    nodes_ = steps_ ? xml::select_in_stream(input, paths_, *steps_, *watch_)
                    : xml::select_in_tree(input, paths_, row_path_, *watch_);
  }

  xmlNode* next_node() {
    while (true) {
      if (xmlNode* node = nodes_ ? nodes_->next() : nullptr) return node;
      nodes_.reset();
      if (!files_ || !files_->next_file()) return nullptr;
      start(input_from(*files_));
    }
  }

  Element value_of(const Row& row, std::size_t column, xmlNode* node, Arena& scratch) const {
    const Field& field = fields_of(record_)[column];
    const xml::Selection found = paths_.select(columns_[column], node, nodes_->bytes_held());
    Element value = column_value(found, field.type, row.call.context, scratch);
    if (!value) value = row.element(path_of(column) + 1);
    if (value || row.integer(path_of(column) + 2) == 0) return value;
    throw SqlError(SqlState::NullValueNotAllowed, "null is not allowed in column {}", quoted(field.name));
  }

  Type record_;
  xml::XPath paths_;
  xml::Expression row_path_;
  std::optional<std::vector<xml::NameTest>> steps_;  // when it streams
  std::vector<xml::Expression> columns_;
  std::optional<xml::NamespaceWatch> watch_;
  std::unique_ptr<DocumentFiles> files_;
  std::unique_ptr<xml::RowNodes> nodes_;
  std::int64_t ordinal_ = 0;
};

bool xml_table(const KernelCall& call, std::size_t index, std::uint64_t /*produced*/, std::span<VectorBuilder> out) {
  Arena scratch;
  const Row row{call, index, scratch};
  if (row.is_null(DocumentOrTable)) return false;
  std::unique_ptr<SetState>& state = *call.set_state;
  if (!state) state = std::make_unique<XmlTable>(row, out[0].type());
  return static_cast<XmlTable&>(*state).append_batch(row, out[0]);
}

constexpr Function kFunctions[] = {
    {"xml_file", {RegClass}, Xml, Volatile, vectorise<xml_file>},
    {"xmltable", {Any}, Record, Stable, xml_table, Internal | Variadic | SeesNulls},
};

}  // namespace

Family xml_table_family() { return {"XML files", kFunctions}; }

}  // namespace sluice
