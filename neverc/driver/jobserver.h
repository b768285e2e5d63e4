// Permission to use more processors: from make's jobserver if there is one, else always given.
#pragma once

// Call it before anything opens a file, which could take the number of a descriptor of make's.
void jobserver_connect(void);

// Never waits. The caller serialises these two.
bool jobserver_acquire(void);
void jobserver_release(void);

// Safe in a signal handler.
void jobserver_release_all(void);
