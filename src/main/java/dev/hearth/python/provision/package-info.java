/** What must be on this machine's disk before a worker starts: its uploads and its packages. */
package dev.hearth.python.provision;
