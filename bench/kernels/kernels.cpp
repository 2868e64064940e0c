// Times every codec, scalar function and aggregate over one batch, in rows per second. Benchmarks are named
// "family/signature", so --benchmark_filter picks a family or a function.

#include <benchmark/benchmark.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/codec.h"
#include "core/compare.h"
#include "core/error.h"
#include "functions/accumulator.h"
#include "functions/registry.h"

namespace sluice {
namespace {

constexpr std::size_t kGroups = 16;
const EvalContext kContext;

std::optional<std::string> sample_text(Type type, std::size_t row) {
  if (type.is_array)
    return type.id == TypeId::Int4 || type.id == TypeId::Text ? std::optional("{1,2,3}") : std::nullopt;
  switch (type.id) {
    case TypeId::Bool: return row % 3 == 0 ? "t" : "f";
    case TypeId::Int2:
    case TypeId::Int4: return std::to_string(1 + row % 12);
    case TypeId::Int8: return std::to_string(1 + row * 37);
    case TypeId::Float4:
    case TypeId::Float8: return fmt::format("0.{}", 1 + row * 37);
    case TypeId::Numeric: return fmt::format("{}.{:02}", 1 + row % 90, row % 100);
    case TypeId::Date:
    case TypeId::Time:
    case TypeId::Timestamp:
    case TypeId::TimestampTz: return fmt::format("{}-03-{:02} 10:{:02}:30", 1990 + row % 40, 1 + row % 28, row % 60);
    case TypeId::Interval: return fmt::format("{} days 2 hours", row % 40);
    case TypeId::Text:
    case TypeId::Varchar:
    case TypeId::Bpchar:
    case TypeId::Bytea: return fmt::format("Parcel {} of a large order", row);
    case TypeId::Json:
    case TypeId::Jsonb: return fmt::format(R"({{"id": {}, "tags": ["a", "b"]}})", row);
    default: return std::nullopt;
  }
}

std::optional<Vector> sample_column(Type type) {
  if (!sample_text(type, 0)) return std::nullopt;
  VectorBuilder column(type, kBatchRows);
  for (std::size_t row = 0; row < kBatchRows; ++row) column.append(value_from_text(*sample_text(type, row), type));
  return column.finish();
}

// Leaves out work that the samples make fail, such as a text where a unit of time is wanted.
void add_benchmark(const std::string& name, const std::function<void()>& over_one_batch) {
  try {
    over_one_batch();
  } catch (const SqlError&) {
    return;
  }
  benchmark::RegisterBenchmark(name.c_str(), [over_one_batch](benchmark::State& state) {
    for ([[maybe_unused]] const auto iteration : state) over_one_batch();
    state.SetItemsProcessed(state.iterations() * static_cast<std::int64_t>(kBatchRows));
  });
}

void add_format(const std::string& name, const Vector& column, Codec::Writer write, Codec::Reader read) {
  std::vector<std::string> encoded(kBatchRows);
  for (std::size_t row = 0; row < kBatchRows; ++row) write(column.datum(row), column.type(), kContext, encoded[row]);
  add_benchmark("Codecs/write " + name, [=] {
    std::string out;
    for (std::size_t row = 0; row < kBatchRows; ++row) write(column.datum(row), column.type(), kContext, out);
  });
  add_benchmark("Codecs/read " + name, [=] {
    Arena arena;
    for (const std::string& bytes : encoded) benchmark::DoNotOptimize(read(bytes, column.type(), kContext, arena));
  });
}

void add_type(const TypeInfo& info) {
  const std::optional<Vector> column = sample_column({info.id});
  if (!column) return;
  const Codec& codec = codec_for(column->type());
  add_format(fmt::format("text {}", info.name), *column, codec.write_text, codec.read_text);
  add_format(fmt::format("binary {}", info.name), *column, codec.write_binary, codec.read_binary);
  add_benchmark(fmt::format("Hashes/{}", info.name),
                [column, hashes = std::vector<std::uint64_t>(kBatchRows)]() mutable { mix_hashes(*column, hashes); });
}

void add_function(const Family& family, const Function& function) {
  if (function.volatility != Immutable) return;
  std::vector<Vector> arguments;
  for (const Type type : function.parameters) {
    const std::optional<Vector> column = sample_column(type);
    if (!column) return;
    arguments.push_back(*column);
  }
  const std::string name = fmt::format("{}/{}", family.title, signature_of(function));
  if (function.is<Kernel>()) {
    add_benchmark(name, [&function, arguments] {
      std::get<Kernel>(function.body)({arguments, kBatchRows, function.result, kContext});
    });
  } else if (function.is<AccumulatorFactory>()) {
    std::vector<RowIndex> groups(kBatchRows);
    for (std::size_t row = 0; row < kBatchRows; ++row) groups[row] = row % kGroups;
    add_benchmark(name, [&function, arguments, groups] {
      const auto accumulator = std::get<AccumulatorFactory>(function.body)(
          {function.parameters.begin(), function.parameters.end()}, function.result, kContext);
      accumulator->resize(kGroups);
      accumulator->update(arguments, groups);
    });
  }
}

}  // namespace
}  // namespace sluice

int main(int argc, char** argv) {
  for (const sluice::TypeInfo& info : sluice::builtin_types()) sluice::add_type(info);
  for (const sluice::Family& family : sluice::all_families()) {
    for (const sluice::Function& function : family.functions) sluice::add_function(family, function);
  }
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
