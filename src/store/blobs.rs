//! Attachments' contents, which travel as streams.

use std::io::{self, Read, Write};

use rusqlite::{MAIN_DB, blob::ZeroBlob, params};

use super::{AttachmentRow, Store};
use crate::model::{Error, Result};

impl Store {
    pub fn write_contents(&self, attachment: &AttachmentRow, contents: &mut dyn Read) -> Result<()> {
        self.execute(
            "INSERT INTO attachment_data (key, data) VALUES (?, ?)",
            params![attachment.key, ZeroBlob(attachment.size.into())],
        )?;
        let mut blob = self.db.blob_open(MAIN_DB, "attachment_data", "data", attachment.key.0, false)?;
        match io::copy(&mut contents.take(attachment.size.into()), &mut blob) {
            Ok(copied) if copied == u64::from(attachment.size) => Ok(blob.close()?),
            Err(cause) => Err(Error::io("store the attachment", &cause)),
            Ok(_) => {
                Err(Error::invalid("the file shrank while it was read", "attach it when it is complete"))
            }
        }
    }

    pub fn read_contents(
        &self,
        attachment: &AttachmentRow,
        most_bytes: u64,
        to: &mut dyn Write,
    ) -> Result<()> {
        let mut blob =
            self.db.blob_open(MAIN_DB, "attachment_data", "data", attachment.key.0, true)?.take(most_bytes);
        io::copy(&mut blob, to).map_err(|cause| Error::io("copy the attachment", &cause))?;
        Ok(())
    }
}
