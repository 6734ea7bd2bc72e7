/** The calls on the files in a user's home. They exist only in REST. */
package dev.hearth.admin.files;
