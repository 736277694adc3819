; Installs for one user, so it needs no administrator. `python3 -m installers windows` defines APP, VERSION and OUT.
Target amd64-unicode
!include MUI2.nsh

; The user cannot choose the folder, because an upgrade and the uninstaller delete all that is in it.
!define FOLDER "$LOCALAPPDATA\Programs\ACT Captioner"
!define COMMAND "$LOCALAPPDATA\Microsoft\WindowsApps\act-captioner.cmd" ; that folder is on every user's PATH
!define SHORTCUT "$SMPROGRAMS\ACT Captioner.lnk"
!define UNINSTALL_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\act-captioner"

Name "ACT Captioner"
BrandingText "ACT Captioner ${VERSION}"
OutFile "${OUT}"
RequestExecutionLevel user
ManifestDPIAware true
SetCompressor zlib ; LZMA is smaller, but several times slower to build and to install

!define MUI_ICON "${APP}/icon.ico"
!define MUI_UNICON "${APP}/icon.ico"
!define MUI_FINISHPAGE_RUN "${FOLDER}\pythonw.exe"
!define MUI_FINISHPAGE_RUN_PARAMETERS "-I -m act_app"
!define MUI_FINISHPAGE_SHOWREADME "${FOLDER}\BUNDLED.txt"
!define MUI_FINISHPAGE_SHOWREADME_TEXT "Show the bundled libraries and their licences"
!define MUI_FINISHPAGE_SHOWREADME_NOTCHECKED
!define MUI_UNCONFIRMPAGE_TEXT_TOP "ACT Captioner will be removed. Your library, settings and downloaded models will stay."
!insertmacro MUI_PAGE_LICENSE "${APP}/TERMS.txt"
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

!macro RemoveFolder
    retry:
    ClearErrors
    Delete "${FOLDER}\python311.dll" ; this fails while the app is running
    IfErrors 0 closed
    MessageBox MB_RETRYCANCEL "Quit ACT Captioner first. It may be listening from the tray." /SD IDCANCEL IDRETRY retry
    Abort
    closed:
    SetDetailsPrint none
    RMDir /r "${FOLDER}"
    SetDetailsPrint both
!macroend

Section
    !insertmacro RemoveFolder
    StrCpy $INSTDIR "${FOLDER}"
    SetOutPath "${FOLDER}"
    DetailPrint "Copying files"
    SetDetailsPrint none ; listing thousands of files is slow
    File /r "${APP}/*"
    SetDetailsPrint both
    WriteUninstaller "${FOLDER}\uninstall.exe"

    DetailPrint "Preparing the first start"
    nsExec::Exec '"${FOLDER}\python.exe" -I -c "import act_core.captioner, act_app.window.launch"'

    SetOutPath "$PROFILE" ; the shortcut's working folder
    CreateShortcut "${SHORTCUT}" "${FOLDER}\pythonw.exe" "-I -m act_app" "${FOLDER}\icon.ico"
    CreateDirectory "$LOCALAPPDATA\Microsoft\WindowsApps"
    FileOpen $0 "${COMMAND}" w
    FileWrite $0 '@"%LOCALAPPDATA%\Programs\ACT Captioner\python.exe" -I -m act_app %*$\r$\n'
    FileClose $0

    WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayName "ACT Captioner"
    WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayIcon "${FOLDER}\icon.ico"
    WriteRegStr HKCU "${UNINSTALL_KEY}" UninstallString '"${FOLDER}\uninstall.exe"'
SectionEnd

Section Uninstall
    !insertmacro RemoveFolder
    Delete "${SHORTCUT}"
    Delete "${COMMAND}"
    DeleteRegKey HKCU "${UNINSTALL_KEY}"
    DeleteRegValue HKCU "Software\Microsoft\Windows\CurrentVersion\Run" act-captioner
SectionEnd
