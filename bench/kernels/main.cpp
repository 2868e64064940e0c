// One benchmark for each row of the function tables, named family/signature. Its label describes the call, so that
// compare.py can give PostgreSQL the same.

#include <benchmark/benchmark.h>

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "core/codec.h"
#include "core/error.h"
#include "functions/accumulator.h"
#include "functions/registry.h"
#include "samples.h"

namespace sluice {
namespace {

Vector column_of(const Sample& sample) {
  std::vector<Value> values;
  for (const std::string_view text : sample.values) values.push_back(value_from_text(text, sample.type));
  if (values.size() == 1) return Vector::constant(values[0], kBatchRows);
  VectorBuilder column(sample.type, kBatchRows);
  for (std::size_t row = 0; row < kBatchRows; ++row) column.append(values[row % values.size()]);
  return column.finish();
}

std::string label_of(const Function& function, const SampleCall& call) {
  nlohmann::json label = {{"name", function.name}, {"arguments", nlohmann::json::array()}};
  label["kind"] = function.is<Kernel>() ? "scalar" : "set";
  if (function.is<AccumulatorFactory>()) label["kind"] = "aggregate";
  for (const Sample& sample : call.arguments) {
    label["arguments"].push_back(
        {{"type", std::string(info_of(sample.type.id).name) + (sample.type.is_array ? "[]" : "")},
         {"values", sample.values}});
  }
  return label.dump();
}

void run_aggregate(AccumulatorFactory make, const KernelCall& call) {
  static const std::vector<RowIndex> one_group(kBatchRows, 0);
  std::vector<Type> types;
  for (const Vector& argument : call.arguments) types.push_back(argument.type());
  const std::unique_ptr<Accumulator> accumulator = make(types, call.result_type, call.context);
  accumulator->resize(1);
  accumulator->update(call.arguments, one_group);
  benchmark::DoNotOptimize(accumulator->finish(0, 1));
}

void run_set(const Function& function, const KernelCall& call) {
  std::vector<VectorBuilder> out;
  for (const OutputColumn& column : function.columns) out.emplace_back(column.type);
  if (out.empty()) out.emplace_back(call.result_type);
  for (std::size_t row = 0; row < call.rows; ++row) {
    call.set_state->reset();
    const std::size_t before = out[0].size();
    for (bool more = true; more;) more = std::get<SetKernel>(function.body)(call, row, out[0].size() - before, out);
  }
}

void run_batch(const Function& function, const KernelCall& call) {
  if (function.is<Kernel>()) {
    benchmark::DoNotOptimize(std::get<Kernel>(function.body)(call));
  } else if (function.is<SetKernel>()) {
    run_set(function, call);
  } else {
    run_aggregate(std::get<AccumulatorFactory>(function.body), call);
  }
}

void measure(benchmark::State& state, const Function* function, const SampleCall& sample) {
  try {
    std::vector<Vector> arguments;
    for (const Sample& argument : sample.arguments) arguments.push_back(column_of(argument));
    const EvalContext context;
    std::unique_ptr<SetState> set_state;
    const KernelCall call{arguments, kBatchRows, sample.result, context, &set_state};
    run_batch(*function, call);
    while (state.KeepRunningBatch(kBatchRows)) run_batch(*function, call);
    state.SetLabel(label_of(*function, sample));
  } catch (const SqlError& error) {
    state.SkipWithError(error.what());
  }
}

void register_family(const Family& family) {
  for (const Function& function : family.functions) {
    // These need a sorted input or a binder's help.
    if (function.is<WindowKernel>() || function.has(OrderedSet) || function.has(Internal)) continue;
    const std::optional<SampleCall> sample = sample_call(function);
    if (!sample || sample->arguments.empty()) continue;
    const std::string name = std::string(family.title) + '/' + signature_of(function);
    benchmark::RegisterBenchmark(name.c_str(), measure, &function, *sample);
  }
}

}  // namespace
}  // namespace sluice

int main(int count, char** arguments) {
  using namespace sluice;
  // The system's functions need a session.
  for (const auto folder : {number_families, text_families, time_families, formatting_families, array_families,
                            json_families, xml_families, aggregate_families}) {
    for (const Family& family : folder()) register_family(family);
  }
  benchmark::Initialize(&count, arguments);
  if (benchmark::ReportUnrecognizedArguments(count, arguments)) return 1;
  benchmark::RunSpecifiedBenchmarks();
  return 0;
}
