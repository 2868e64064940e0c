#include "connectors/system/row_makers.h"

namespace sluice {
namespace {

using Batches = std::vector<Batch>;

class BatchStream : public RowStream {
 public:
  void append(const Batches& batches, std::span<const int> columns) {
    for (const Batch& batch : batches) {
      Batch& projected = batches_.emplace_back(Batch{.columns = {}, .rows = batch.rows});
      for (const int column : columns) projected.columns.push_back(batch.columns[column]);
    }
  }

  std::optional<Batch> next() override {
    return position_ < batches_.size() ? std::optional(std::move(batches_[position_++])) : std::nullopt;
  }

 private:
  Batches batches_;
  std::size_t position_ = 0;
};

std::vector<RowMaker> makers_of(const Table& table) {
  std::vector<RowMaker> found;
  if (table.schema == "sys") return found;
  for (auto* group :
       {builtin_row_makers, relation_row_makers, server_row_makers, model_row_makers, information_schema_row_makers}) {
    for (const RowMaker& maker : group()) {
      if (maker.table == table.name) found.push_back(maker);
    }
  }
  return found;
}

void add_schema(SystemRows& rows, const RowMaker& maker, const CatalogView& view, const Schema& schema) {
  if (const auto* make = std::get_if<RowMaker::PerSchema>(&maker.make)) (*make)(rows, view, schema);
  if (const auto* make = std::get_if<RowMaker::PerTable>(&maker.make)) {
    for (const auto& entry : schema.tables) {
      if (view.sees(*entry.second)) (*make)(rows, {view, schema, *entry.second});
    }
  }
}

Batches lasting_rows(const SystemTables::Relation& relation, std::span<const RowMaker> makers,
                     const CatalogView& view) {
  SystemRows rows(*relation.table, relation.defaults);
  for (const RowMaker& maker : makers) {
    if (const auto* make = std::get_if<RowMaker::Once>(&maker.make)) (*make)(rows, view);
    for (const Schema* schema : view.schemas()) add_schema(rows, maker, view, *schema);
  }
  return rows.finish();
}

}  // namespace

std::unique_ptr<RowStream> CatalogView::scan(const Table& table, std::span<const int> columns,
                                             SessionInfo& session) const {
  const SystemTables::Relation& relation = *system_.find(table.oid);
  const std::vector<RowMaker> makers = makers_of(table);
  auto stream = std::make_unique<BatchStream>();
  if (!makers.empty()) {
    const SystemTables::Shared kept =
        system_.cached(scope_.catalog->version(), scope_.user, table.name + ' ' + scope_.database,
                       [&] { return std::make_shared<Batches>(lasting_rows(relation, makers, *this)); });
    stream->append(*std::static_pointer_cast<const Batches>(kept), columns);
  }

  SystemRows rows(*relation.table, relation.defaults);
  for (const RowMaker& maker : makers) {
    if (temporary_schema() != 0) add_schema(rows, maker, *this, temporary_);
    if (const auto* make = std::get_if<RowMaker::Live>(&maker.make)) (*make)(rows, session);
  }
  if (relation.live_rows) relation.live_rows(rows, session);
  stream->append(rows.finish(), columns);
  return stream;
}

}  // namespace sluice
