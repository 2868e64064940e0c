#include "pushdown/native_translation.h"

#include "catalog/native_query.h"

namespace sluice::pushdown {
namespace {

class NativeTranslation final : public Translation {
 public:
  explicit NativeTranslation(const Table& table) {
    query_.sql = table.view_definition;
    for (const TableColumn& column : table.columns)
      query_.columns.push_back({.type = column.type, .origin = {}, .retyped = column.retyped});
  }

  SourceQuery render(const RenderArguments& /*arguments*/) const override { return query_; }
  std::string describe(const Bindings& /*bindings*/) const override { return query_.sql; }

 private:
  SourceQuery query_;
};

}  // namespace

std::shared_ptr<const Translation> translate_native(const Plan& fragment) {
  const auto* scan = fragment->as<Scan>();
  if (scan == nullptr || !is_native(*scan->table) || scan->columns.size() != scan->table->columns.size())
    return nullptr;
  return std::make_shared<NativeTranslation>(*scan->table);
}

}  // namespace sluice::pushdown
