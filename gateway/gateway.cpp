#include "gateway/gateway.h"

#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "core/spill_file.h"
#include "core/time/calendar.h"
#include "gateway/cache/result_cache.h"
#include "gateway/diagnostics/views.h"
#include "gateway/login/login_gate.h"
#include "gateway/matviews/materialized_views.h"
#include "gateway/model/definitions.h"
#include "gateway/model/model_views.h"

namespace sluice {
namespace {

RefreshIntervals refresh_intervals(const Settings& settings) {
  return {std::chrono::seconds(settings.integer("metadata_refresh_interval")),
          std::chrono::seconds(settings.integer("cache_histograms_refresh_interval"))};
}

// Half of what the machine, or the container, has.
std::size_t default_memory_limit() {
  auto bytes = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  for (const char* path : {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
    if (std::size_t limit = 0; std::ifstream(path) >> limit) bytes = std::min(bytes, limit);
  }
  return bytes / 2;
}

std::shared_ptr<MemoryAccount> process_account(const Config& config) {
  return std::make_shared<MemoryAccount>(config.memory_limit != 0 ? config.memory_limit : default_memory_limit());
}

}  // namespace

Gateway::Gateway(Config config)
    : definitions_(std::make_unique<Definitions>(std::move(config))),
      setup_(std::make_shared<const Setup>(definitions_->merged())),
      started_(current_timestamp()),
      memory_(process_account(*setup_->config)),
      federation_(*setup_->config, refresh_intervals(setup_->settings)),
      login_gate_(std::make_unique<LoginGate>()),
      result_cache_(std::make_unique<ResultCache>()) {
  apply(*setup_);
  add_session_views(system_tables_);
  add_command_views(system_tables_);
  add_source_views(system_tables_);
  add_cache_views(system_tables_);
  add_model_views(*this);
  federation_.apply_model(system_tables_);
  materialized_views_ = std::make_unique<MaterializedViews>(*this);
  materialized_views_->start();
}

Gateway::~Gateway() { materialized_views_->stop(); }

void Gateway::apply(const Setup& setup) {
  log_.configure(setup.config->log, std::chrono::seconds(setup.settings.integer("log_retention")));
  result_cache_->set_capacity(static_cast<std::size_t>(setup.settings.integer("result_cache_size")) << 10U);
  configure_spilling(setup.config->spill.folders, setup.config->spill.max_bytes);
  plan_cache_.clear();
  plan_cache_bytes_ = static_cast<std::size_t>(setup.settings.integer("query_cache")) << 10U;
  plan_cache_.set_capacity(plan_cache_bytes_);
}

void Gateway::reconfigure(Config config) { definitions_->reconfigure(*this, std::move(config)); }

void Gateway::install(std::shared_ptr<const Setup> setup, bool reread_sources) {
  apply(*setup);
  federation_.reconfigure(*setup->config, refresh_intervals(setup->settings), reread_sources);
  const std::lock_guard lock(mutex_);
  setup_ = std::move(setup);
  ++generation_;
}

std::shared_ptr<const Setup> Gateway::setup() const {
  const std::lock_guard lock(mutex_);
  return setup_;
}

}  // namespace sluice
