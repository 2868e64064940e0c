#include "connectors/files/documents.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "connectors/files/folder.h"
#include "connectors/files/input.h"

namespace sluice {
namespace {

using namespace files;

class TableDocuments final : public DocumentFiles {
 public:
  TableDocuments(TablePointer table, Cancellation& cancellation)
      : table_(std::move(table)), cancellation_(cancellation) {}

  std::size_t count() const override { return table_->files.size(); }

  bool next_file() override {
    if (opened_ == count()) return false;
    input_ = std::make_unique<Input>(table_->files[opened_++], encoding(), cancellation_);
    return true;
  }

  const std::string& name() const override { return input_->file().name; }

  std::string_view next_block() override {
    if (input_->window().empty()) input_->extend();
    const std::string_view block = input_->window();
    input_->consume(block.size());
    return block;
  }

  const std::string& encoding() const override { return table_->options.encoding; }

 private:
  TablePointer table_;
  Cancellation& cancellation_;
  std::size_t opened_ = 0;
  std::unique_ptr<Input> input_;
};

}  // namespace

std::unique_ptr<DocumentFiles> open_document_files(const Table& table, Cancellation& cancellation) {
  const bool is_in_files = table.source && table.source->dialect == "files";
  TablePointer found = is_in_files ? Folder::of(*table.source->config)->table(table.name, cancellation) : nullptr;
  const auto is_xml = [](const DataFile& file) { return file.format == Format::Xml; };
  if (!found || !std::all_of(found->files.begin(), found->files.end(), is_xml)) {
    throw SqlError(SqlState::WrongObjectType, "{} is not a table of XML files", quoted(table.name));
  }
  return std::make_unique<TableDocuments>(std::move(found), cancellation);
}

}  // namespace sluice
