/**
 * Makes {@code input_file_name()} and {@code input_file_block_*()} return each row's own file in
 * queries that run Python.
 */
package dev.hearth.arrow.inputfile;
