#include "gateway/model/model_store.h"

#include <fcntl.h>

#include <filesystem>
#include <set>
#include <system_error>

#include "catalog/config_node.h"
#include "catalog/model_config.h"
#include "catalog/model_json.h"
#include "core/open_file.h"
#include "gateway/login/crypto.h"

namespace sluice {
namespace {

constexpr std::string_view kModelKind = "model";
constexpr const char* kStateFile = "/state.db";
constexpr const char* kRole = "the file of a password";

template <class AnyModel, class Visitor>
void for_each_secret(AnyModel& model, const Visitor& visit) {
  for (auto& entry : model.roles) visit(entry.second);
  for (auto& entry : model.servers) visit(entry.second.account);
  for (auto& source : model.credentials) {
    for (auto& entry : source.second) visit(entry.second);
  }
}

}  // namespace

std::string write_secret(const std::string& folder, const std::string& name, const std::string& secret) {
  std::error_code error;
  if (std::filesystem::create_directories(folder, error))
    std::filesystem::permissions(folder, std::filesystem::perms::owner_all, error);
  if (error) throw SqlError(SqlState::IoError, "could not create {}: {}", quoted(folder), error.message());
  std::string path = folder + '/' + name;
  const OpenFile file(path, O_CREAT | O_TRUNC | O_WRONLY, kRole);
  file.write(secret + '\n');
  file.sync();
  OpenFile(folder, O_RDONLY | O_DIRECTORY, kRole).sync();
  return path;
}

bool ModelStore::exists(const std::string& folder) {
  std::error_code unreadable;  // opening the store reports that
  return !folder.empty() && (std::filesystem::exists(folder + kStateFile, unreadable) || unreadable);
}

Model ModelStore::load() {
  const std::vector<std::string> records = state_.load("", kModelKind);
  return records.empty() ? Model() : read_stored_model(ConfigNode::from_text(records.front(), folder_ + kStateFile));
}

void ModelStore::write_secrets(Model& model) const {
  if (!state_.keeps_anything()) return;
  for_each_secret(model, [&](auto& holder) {
    if (holder.password.empty() || !holder.password_file.empty()) return;
    holder.password_file = write_secret(folder_ + "/secrets", 's' + random_token(), holder.password);
    if constexpr (std::is_same_v<decltype(holder), SourceCredential&>) holder.password.clear();
  });
}

void ModelStore::save(const Model& model) {
  // Paths start at the state folder, so that it can be moved.
  Model portable = model;
  for_each_secret(portable, [&](auto& holder) {
    if (holder.password_file.starts_with(folder_ + '/')) holder.password_file.erase(0, folder_.size() + 1);
  });
  const std::string record = stored_model_json(portable);
  state_.save("", kModelKind, {&record, 1});
}

void ModelStore::remove_other_secrets(const Model& model) const {
  if (!state_.keeps_anything()) return;
  std::set<std::filesystem::path> named;
  for_each_secret(model,
                  [&](const auto& holder) { named.insert(std::filesystem::path(holder.password_file).filename()); });
  std::error_code ignored;  // the next change tries again
  for (const auto& file : std::filesystem::directory_iterator(folder_ + "/secrets", ignored)) {
    if (!named.contains(file.path().filename())) std::filesystem::remove(file, ignored);
  }
}

}  // namespace sluice
