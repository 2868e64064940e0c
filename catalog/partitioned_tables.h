#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "catalog/catalog.h"
#include "catalog/partition_config.h"

namespace sluice {

// The oid of a schema (with an empty `table`) or a table.
using OidSource = std::function<Oid(std::string_view schema, std::string_view table)>;

// The sources' schemas with the partitioned tables added, each in a schema of its own or over a source's table of its
// name. What is wrong with one is kept in its Partitioning, for the queries that read it.
std::vector<std::shared_ptr<const Schema>> with_partitioned_tables(
    std::vector<std::shared_ptr<const Schema>> schemas,
    std::span<const std::shared_ptr<const PartitionedTableConfig>> configs, const OidSource& oid_for);

}  // namespace sluice
