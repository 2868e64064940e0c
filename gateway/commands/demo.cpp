#include <absl/strings/str_replace.h>
#include <sqlite3.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <memory>

#include "catalog/console_config.h"
#include "core/embedded_file.h"
#include "core/error.h"
#include "gateway/commands/commands.h"

namespace sluice {

std::span<const EmbeddedFile> demo_sources();

namespace {

constexpr char kExample[] = R"(SELECT c.country, count(*) AS orders, sum(o.quantity * p.price) AS revenue
FROM crm.customers c
JOIN shop.orders o ON o.customer_id = c.id
JOIN stock.products p ON p.id = o.product_id
GROUP BY 1 ORDER BY 3 DESC;)";

constexpr std::string_view kAdvice = R"(crm, shop and stock are three separate SQLite databases. Try:

  {}

  EXPLAIN ANALYZE SELECT c.name, max(o.ordered) FROM crm.customers c JOIN shop.orders o ON o.customer_id = c.id WHERE c.id < 5 GROUP BY 1;

Press Ctrl-C to stop.
)";

class ScratchFolder {
 public:
  ScratchFolder() : path_(std::filesystem::temp_directory_path() / "sluice-demo-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr)
      throw SqlError(SqlState::IoError, "could not create {}: {}", path_, std::strerror(errno));
  }
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

void create_database(const std::string& path, std::string_view script) {
  sqlite3* opened = nullptr;
  const int status = sqlite3_open(path.c_str(), &opened);
  const std::unique_ptr<sqlite3, decltype(&sqlite3_close)> database(opened, sqlite3_close);
  if (status != SQLITE_OK ||
      sqlite3_exec(opened, fmt::format("BEGIN; {} COMMIT;", script).c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) {
    throw SqlError(SqlState::IoError, "could not create {}: {}", path, sqlite3_errmsg(opened));
  }
}

}  // namespace

int serve_demo(const Address& address) {
  const ScratchFolder folder;
  std::vector<std::string> sources;
  for (const EmbeddedFile& script : demo_sources()) {
    const std::string path = fmt::format("{}/{}.db", folder.path(), script.name);
    create_database(path, script.text);
    sources.push_back(fmt::format("{}=sqlite:{}", script.name, path));
  }
  auto console = std::make_shared<ConsoleConfig>();
  console->example = kExample;
  if (address.port) console->port = 0;  // this demo may well run beside another
  return serve_without_file(sources, address, std::move(console),
                            fmt::format(kAdvice, absl::StrReplaceAll(kExample, {{"\n", " "}})));
}

}  // namespace sluice
