/* The embedded store: files in the data folder, with an SQLite index. */
#pragma once

#include "server/store/store.h"

/* The caller holds the folder's lock. NULL is an error. */
Store *local_store_open(Context *context, const Settings *settings, StoreListener listener);
