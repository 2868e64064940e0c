#pragma once

#include <memory>

#include "gateway/net/server.h"

namespace sluice {

class Gateway;

// A client that speaks PostgreSQL's protocol. Takes over the socket.
std::unique_ptr<Conversation> make_client_connection(Gateway& gateway, int descriptor, Peer peer);

}  // namespace sluice
