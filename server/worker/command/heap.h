#pragma once

/* Sets malloc up for a process that runs one job and ends. Such a process spends much of its time
 * on page faults, so the heap is kept when freed, shared by the threads, and put on huge pages. */
void heap_prepare(void);
